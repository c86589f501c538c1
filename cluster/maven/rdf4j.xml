<!-- The RDF4J (Sesame) server, and a servlet container for it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>arcomem</groupId>
  <artifactId>rdf4j</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.eclipse.rdf4j</groupId><artifactId>rdf4j-http-server</artifactId><version>4.1.3</version><type>war</type></dependency>
    <dependency><groupId>org.eclipse.jetty</groupId><artifactId>jetty-runner</artifactId><version>9.4.57.v20241219</version></dependency>
  </dependencies>
</project>
