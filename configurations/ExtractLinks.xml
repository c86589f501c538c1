<standardProcess>
  <id>links</id>
  <class>ExtractLinks</class>
  <output>${workspace}/output/links</output>
  <forceOverwrite>true</forceOverwrite>
</standardProcess>
