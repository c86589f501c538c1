<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://localhost:8020</value></property>
  <property><name>hadoop.tmp.dir</name><value>${env.ARCOMEM_CLUSTER_STATE}/yarn/data</value></property>
</configuration>
