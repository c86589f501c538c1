<standardProcess>
  <id>duplicates</id>
  <class>ExactDuplicates</class>
  <output>${workspace}/output/duplicates</output>
  <forceOverwrite>true</forceOverwrite>
</standardProcess>
