# shellcheck shell=bash disable=SC2154
# HDFS, with WebHDFS on port 9870, and YARN, with its web pages on port 8088.

hadoop_daemon() {
    daemon "$1" env "PATH=$NODE_PATH" "${JAVA[@]}" -Xmx1g --add-opens=java.base/java.lang=ALL-UNNAMED \
        -cp "$(hadoop classpath):$state/hdfs" "org.apache.hadoop.$2"
}

start_hdfs() {
    mkdir -p "$state"/hdfs/webapps/{hdfs,datanode,static} # the jars lack the pages, which can be empty
    hadoop org.apache.hadoop.hdfs.server.namenode.NameNode -format >"$state/hdfs/format.log" 2>&1 ||
        { tail "$state/hdfs/format.log" >&2 && exit 1; }
    hadoop_daemon hdfs/namenode hdfs.server.namenode.NameNode
    await hdfs/namenode listens 8020
    hadoop_daemon hdfs/datanode hdfs.server.datanode.DataNode
    await hdfs/datanode answers \
        'http://127.0.0.1:9870/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState' \
        '"CapacityRemaining" : [1-9]'
}

start_yarn() {
    hadoop_daemon yarn/resourcemanager yarn.server.resourcemanager.ResourceManager
    hadoop_daemon yarn/nodemanager yarn.server.nodemanager.NodeManager
    await yarn/resourcemanager listens 8032
    await yarn/nodemanager answers http://127.0.0.1:8088/ws/v1/cluster/metrics '"activeNodes":1'
}
