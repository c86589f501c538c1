<standardProcess>
  <id>nlp</id>
  <class>SampleGateProcess</class>
</standardProcess>
