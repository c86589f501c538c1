#!/bin/sh
# Prints a configuration assembled from module templates; `build_conf.sh --help` has the options.
set -eu

for arcomem in "$(dirname "$(readlink -f "$0")")/.venv/bin/arcomem" arcomem; do
    if command -v "$arcomem" > /dev/null; then
        exec "$arcomem" build-conf "$@"
    fi
done
echo "build_conf.sh: arcomem is not installed; run 'make install' or 'pip install .'" >&2
exit 2
