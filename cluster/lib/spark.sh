# shellcheck shell=bash disable=SC2154
# A Spark standalone master, on port 7077, and one worker, from the pyspark that $PYTHON has.

spark_daemon() {
    daemon "$1" env "PATH=$NODE_PATH" "SPARK_HOME=$spark_home" "SPARK_LOCAL_DIRS=$state/spark" \
        "SPARK_DAEMON_JAVA_OPTS=${JAVA[*]:1}" \
        "$spark_home/bin/spark-class" "org.apache.spark.deploy.$2" --host 127.0.0.1 "${@:3}"
}

start_spark() {
    spark_home=$("${PYTHON:-python3}" -c 'import pyspark; print(pyspark.__path__[0])') ||
        { echo "Spark needs a \$PYTHON, or a python3, that has pyspark." >&2 && exit 1; }
    spark_daemon spark/master master.Master --port 7077 --webui-port 8080
    await spark/master listens 7077
    spark_daemon spark/worker worker.Worker --cores 2 --memory 4g --work-dir "$state/spark/work" \
        spark://127.0.0.1:7077
    await spark/worker answers http://127.0.0.1:8080/json/ '"aliveworkers" : 1'
}
