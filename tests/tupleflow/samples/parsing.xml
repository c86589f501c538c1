<!-- A parsing stage in the guidebook's spellings, with stages that feed it and write its outputs. -->
<job>
  <property name="hashCount" value="3"/>
  <connections>
    <connection class="galago.types.FileName" order="+filename" hash="+filename">
      <input stage="list" endpoint="filenames"/>
      <output stage="parsing" endpoint="filenames" assignment="each"/>
    </connection>
    <connection class="galago.types.WordCount" order="+word">
      <input stage="parsing" endpoint="counts"/>
      <output stage="write-counts" endpoint="counts" assignment="combined"/>
    </connection>
    <connection class="galago.types.DocumentIdentifier" order="+identifier">
      <input stage="parsing" endpoint="documents"/>
      <output stage="write-documents" endpoint="documents" assignment="combined"/>
    </connection>
    <connection class="galago.types.DocumentWordPosition" order="+document +word +position">
      <input stage="parsing" endpoint="postings"/>
      <output stage="write-postings" endpoint="postings" assignment="combined"/>
    </connection>
  </connections>
  <stages>
    <stage id="list">
      <connections><output id="filenames" class="galago.types.FileName" order="+filename"/></connections>
      <steps>
        <step class="galago.tupleflow.FileSource"><directory>${folder}/in</directory></step>
        <output id="filenames"/>
      </steps>
    </stage>
    <stage id="parsing">
      <dependencies>
        <input id="filenames"/><output id="counts"/><output id="documents"/><output id="postings"/>
      </dependencies>
      <connections>
        <input id="filenames" class="galago.types.FileName" order="+filename"/>
        <output id="counts" class="galago.types.WordCount" order="+word"/>
        <output id="documents" class="galago.types.DocumentIdentifier" order="+identifier"/>
        <output id="postings" class="galago.types.DocumentWordPosition" order="+document +word +position"/>
      </connections>
      <steps>
        <input id="filenames"/>
        <step class="galago.parse.UniversalParser" data="filenames"/>
        <step class="galago.parse.TagTokenizer"/>
        <step class="galago.parse.Stopper">
          <word>the</word><word>and</word><word>or</word><word>of</word><word>to</word><word>a</word>
        </step>
        <step class="galago.parse.Porter2Stemmer"/>
        <multi>
          <group>
            <step class="galago.parse.FieldPostingsCounter"/>
            <step class="galago.tupleflow.Sorter">
              <class>galago.types.DocumentWordPosition</class>
              <order>+document +word +position</order>
            </step>
            <split id="postings"/>
          </group>
          <group>
            <step class="galago.parse.WordCounter"/>
            <step class="galago.tupleflow.Sorter">
              <class>galago.types.WordCount</class>
              <order>+word</order>
            </step>
            <write id="counts"/>
          </group>
          <group>
            <step class="galago.parse.DocumentIdentifierExtractor"/>
            <step class="galago.tupleflow.Sorter">
              <class>galago.types.DocumentIdentifier</class>
              <order>+identifier</order>
            </step>
            <write id="documents"/>
          </group>
        </multi>
      </steps>
    </stage>
    <stage id="write-counts">
      <connections><input id="counts" class="galago.types.WordCount" order="+word"/></connections>
      <steps>
        <input id="counts"/>
        <step class="galago.parse.WordCountReducer"/>
        <step class="galago.tupleflow.TextWriter"><filename>${folder}/counts</filename></step>
      </steps>
    </stage>
    <stage id="write-documents">
      <connections><input id="documents" class="galago.types.DocumentIdentifier" order="+identifier"/></connections>
      <steps>
        <input id="documents"/>
        <step class="galago.tupleflow.TextWriter"><filename>${folder}/documents</filename></step>
      </steps>
    </stage>
    <stage id="write-postings">
      <connections><input id="postings" class="galago.types.DocumentWordPosition" order="+document +word +position"/></connections>
      <steps>
        <input id="postings"/>
        <step class="galago.tupleflow.TextWriter"><filename>${folder}/postings</filename></step>
      </steps>
    </stage>
  </stages>
</job>
