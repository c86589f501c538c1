<standardProcess>
  <id>history</id>
  <class>UrlHistory</class>
  <output>table:url_history</output>
  <forceOverwrite>true</forceOverwrite>
</standardProcess>
