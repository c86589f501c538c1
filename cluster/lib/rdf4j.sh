# shellcheck shell=bash disable=SC2154
# The RDF4J server, at http://127.0.0.1:8090/rdf4j-server.

start_rdf4j() {
    local jars=$ARCOMEM_CLUSTER_JARS/rdf4j
    daemon rdf4j/server "${JAVA[@]}" -Xmx3g \
        "-Dorg.eclipse.rdf4j.appdata.basedir=$state/rdf4j" "-Djava.io.tmpdir=$state/rdf4j" \
        -jar "$jars/jetty-runner.jar" --host 127.0.0.1 --port 8090 \
        --path /rdf4j-server "$jars/rdf4j-http-server.war"
    await rdf4j/server answers http://127.0.0.1:8090/rdf4j-server/protocol '^[0-9]+'
}
