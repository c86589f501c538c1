PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: install demo test test-install test-cluster lint bench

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
