# shellcheck shell=bash disable=SC2154
# HBase (ZooKeeper, master and region server in one JVM) and its Thrift server, on port 9090.

hbase_daemon() {
    local name=$1 heap=$2 opens=(--add-opens=java.base/{java.{io,nio,lang,lang.reflect,util,util.concurrent},sun.nio.ch,jdk.internal.{ref,misc}}"=ALL-UNNAMED")
    shift 2
    daemon "hbase/$name" "${JAVA[@]}" "-Xmx$heap" "${opens[@]}" \
        -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true \
        -cp "$cluster/conf/hbase:$cluster/conf:$ARCOMEM_CLUSTER_JARS/hbase/*" "$@"
}

start_hbase() {
    hbase_daemon master 3g org.apache.hadoop.hbase.master.HMaster start
    await hbase/master grep -q "Master has completed initialization" "$state/hbase/master.log"
    start_thrift
}

start_thrift() {
    hbase_daemon thrift 2g org.apache.hadoop.hbase.thrift.ThriftServer start --bind 127.0.0.1
    await hbase/thrift listens 9090
}
