<hbaseProcess>
  <id>changes</id>
  <class>PageChanges</class>
  <dependencies>
    <dependency>history</dependency>
  </dependencies>
  <table>url_history</table>
</hbaseProcess>
