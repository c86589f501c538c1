<configuration>
  <property><name>mapreduce.framework.name</name><value>yarn</value></property>
  <property><name>mapreduce.application.classpath</name><value>$HADOOP_CONF_DIR,$ARCOMEM_CLUSTER_JARS/hadoop/*</value></property>
  <property><name>yarn.app.mapreduce.am.resource.mb</name><value>1024</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx512m</value></property>

  <!-- A quick start for jobs that last seconds. -->
  <property><name>quick.jvm</name><value>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true</value></property>
  <property><name>yarn.app.mapreduce.am.admin-command-opts</name><value>${quick.jvm} --add-opens=java.base/java.lang=ALL-UNNAMED</value></property>
  <property><name>mapreduce.admin.map.child.java.opts</name><value>${quick.jvm}</value></property>
  <property><name>mapreduce.admin.reduce.child.java.opts</name><value>${quick.jvm}</value></property>
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>250</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>250</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>250</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>
</configuration>
