PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: install demo test test-install test-cluster test-cluster-core lint bench

install: .venv/installed

demo: export ARCOMEM_WORKSPACE := $(DEMO)/workspace
demo: install
	$(BIN)/python -m arcomem.demo $(DEMO)/crawl
	$(BIN)/offline-runner -c configurations/default.xml --input $(DEMO)/crawl
	$(BIN)/arcomem search $(DEMO)/workspace/index '"sea wall" storm' -k 3
	$(BIN)/arcomem sparql 'SELECT ?type (COUNT(*) AS ?captures) { ?c dcterms:format ?type } GROUP BY ?type'

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile

test-install: .venv/installed-dev
	$(BIN)/pytest -n auto -m install

test-cluster-core: SERVICES := hdfs yarn hbase rdf4j spark
test-cluster-core: TESTS := tests/cluster/test_same_results.py tests/tables tests/triples
test-cluster test-cluster-core: .venv/installed-dev .venv/installed-spark,drmaa
	trap 'cluster/services stop' EXIT; trap 'exit 1' INT TERM HUP; \
	PYTHON=$(BIN)/python cluster/services start $(SERVICES) && \
	cluster/services run $(BIN)/pytest -m cluster $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(DATA) $(SUITES)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/installed
