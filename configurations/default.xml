<?xml version="1.0" encoding="UTF-8"?>
<!-- The main job: a crawl becomes a knowledge base and a search index, both in the workspace. -->
<offlineConfiguration>
  <processes>
    <standardProcess>
      <id>metadata</id>
      <class>CaptureMetadata</class>
    </standardProcess>
    <standardProcess>
      <id>index</id>
      <class>Index</class>
      <output>${workspace}/index</output>
      <forceOverwrite>true</forceOverwrite>
    </standardProcess>
  </processes>
</offlineConfiguration>
