<standardProcess>
  <id>index</id>
  <class>Index</class>
  <dependencies>
    <dependency optional="true">pagerank</dependency>
    <dependency optional="true">anchors</dependency>
  </dependencies>
  <output>${workspace}/index</output>
  <forceOverwrite>true</forceOverwrite>
</standardProcess>
