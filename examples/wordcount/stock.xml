<!-- Counts the words of the files in a folder, with stock steps alone. -->
<job>
  <property name="hashCount" value="4"/>
  <property name="input" value="texts"/>
  <property name="output" value="counts.tsv"/>

  <connections>
    <connection class="galago.types.FileName" order="+filename" hash="+filename">
      <input stage="stage_1" endpoint="filenames"/>
      <output stage="stage_2" endpoint="filenames" assignment="each"/>
    </connection>
    <connection class="galago.types.WordCount" order="+word">
      <input stage="stage_2" endpoint="wordCounts"/>
      <output stage="stage_3" endpoint="wordCounts" assignment="combined"/>
    </connection>
  </connections>

  <stages>
    <stage id="stage_1">
      <connections>
        <output id="filenames" class="galago.types.FileName" order="+filename"/>
      </connections>
      <steps>
        <step class="galago.tupleflow.FileSource">
          <directory>${input}</directory>
        </step>
        <output id="filenames"/>
      </steps>
    </stage>

    <stage id="stage_2">
      <connections>
        <input id="filenames" class="galago.types.FileName" order="+filename"/>
        <output id="wordCounts" class="galago.types.WordCount" order="+word"/>
      </connections>
      <steps>
        <input id="filenames"/>
        <step class="galago.parse.UniversalParser"/>
        <step class="galago.parse.TagTokenizer"/>
        <step class="galago.parse.WordCounter"/>
        <step class="galago.tupleflow.Sorter">
          <class>galago.types.WordCount</class>
          <order>+word</order>
          <reducer>galago.parse.WordCountReducer</reducer>
        </step>
        <output id="wordCounts"/>
      </steps>
    </stage>

    <stage id="stage_3">
      <connections>
        <input id="wordCounts" class="galago.types.WordCount" order="+word"/>
      </connections>
      <steps>
        <input id="wordCounts"/>
        <step class="galago.parse.WordCountReducer"/>
        <step class="galago.tupleflow.TextWriter">
          <filename>${output}</filename>
        </step>
      </steps>
    </stage>
  </stages>
</job>
