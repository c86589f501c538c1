<!-- Counts the words of the files in a folder, with the steps in wordcount.py. -->
<job>
  <property name="hashCount" value="4"/>
  <property name="input" value="texts"/>
  <property name="output" value="counts.tsv"/>

  <connections>
    <connection class="wordcount.FileName" order="+filename" hash="+filename">
      <input stage="stage_1" endpoint="filenames"/>
      <output stage="stage_2" endpoint="filenames" assignment="each"/>
    </connection>
    <connection class="wordcount.WordCount" order="+word">
      <input stage="stage_2" endpoint="wordCounts"/>
      <output stage="stage_3" endpoint="wordCounts" assignment="combined"/>
    </connection>
  </connections>

  <stages>
    <stage id="stage_1">
      <connections>
        <output id="filenames" class="wordcount.FileName" order="+filename"/>
      </connections>
      <steps>
        <step class="wordcount.ReadFileNames">
          <directory>${input}</directory>
        </step>
        <step class="galago.tupleflow.Sorter">
          <class>wordcount.FileName</class>
          <order>+filename</order>
        </step>
        <output id="filenames"/>
      </steps>
    </stage>

    <stage id="stage_2">
      <connections>
        <input id="filenames" class="wordcount.FileName" order="+filename"/>
        <output id="wordCounts" class="wordcount.WordCount" order="+word"/>
      </connections>
      <steps>
        <input id="filenames"/>
        <step class="wordcount.TokenizeFile"/>
        <step class="wordcount.GetWordCounts"/>
        <step class="galago.tupleflow.Sorter">
          <class>wordcount.WordCount</class>
          <order>+word</order>
        </step>
        <output id="wordCounts"/>
      </steps>
    </stage>

    <stage id="stage_3">
      <connections>
        <input id="wordCounts" class="wordcount.WordCount" order="+word"/>
      </connections>
      <steps>
        <input id="wordCounts"/>
        <step class="wordcount.ReduceCounts"/>
        <step class="wordcount.WriteToFile">
          <filename>${output}</filename>
        </step>
      </steps>
    </stage>
  </stages>
</job>
