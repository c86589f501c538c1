<configuration>
  <property><name>hbase.tmp.dir</name><value>${env.ARCOMEM_CLUSTER_STATE}/hbase/data</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>

  <!-- Loopback only, with no web pages. -->
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>
  <property><name>hbase.thrift.info.port</name><value>-1</value></property>
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>127.0.0.1</value></property>

  <!-- A busy machine must not look like a dead server. -->
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>600000</value></property>
  <property><name>hbase.zookeeper.property.tickTime</name><value>30000</value></property>
  <property><name>hbase.master.start.timeout.localHBaseCluster</name><value>300000</value></property>
  <property><name>hbase.master.init.timeout.localHBaseCluster</name><value>300000</value></property>

  <!-- There is no other region server to wait for. -->
  <property><name>hbase.master.wait.on.regionservers.maxtostart</name><value>1</value></property>
</configuration>
