<!-- A job for TupleFlowJob's template: counts the words in what ExtractText wrote. -->
<job>
  <stages>
    <stage id="count">
      <steps>
        <step class="galago.parse.DocumentSource">
          <directory>${input}</directory>
        </step>
        <step class="galago.parse.UniversalParser"/>
        <step class="galago.parse.TagTokenizer"/>
        <step class="galago.parse.WordCounter"/>
        <step class="galago.tupleflow.Sorter">
          <class>galago.types.WordCount</class>
          <order>+word</order>
          <reducer>galago.parse.WordCountReducer</reducer>
        </step>
        <step class="galago.tupleflow.TextWriter">
          <filename>${output}/counts.tsv</filename>
        </step>
      </steps>
    </stage>
  </stages>
</job>
