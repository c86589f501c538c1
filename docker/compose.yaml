# Both containers work in $ARCOMEM_PROJECT: a folder with your crawls, configuration and modules.

services:
  arcomem:
    build: { context: .., dockerfile: docker/Dockerfile, target: product }
    init: true
    network_mode: host # so that `serve` listens on this machine's loopback, and nowhere else
    volumes: ["${ARCOMEM_PROJECT:?name the folder to work in}:/work"]

  cluster:
    build: { context: .., dockerfile: docker/Dockerfile, target: cluster }
    init: true
    hostname: localhost
    network_mode: none # the services have no passwords, and YARN listens on every interface
    volumes: ["${ARCOMEM_PROJECT:?name the folder to work in}:/work"]
