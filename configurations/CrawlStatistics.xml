<standardProcess>
  <id>statistics</id>
  <class>CrawlStatistics</class>
  <output>${workspace}/output/statistics</output>
  <forceOverwrite>true</forceOverwrite>
</standardProcess>
