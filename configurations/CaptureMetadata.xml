<standardProcess>
  <id>metadata</id>
  <class>CaptureMetadata</class>
</standardProcess>
