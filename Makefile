PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv-oldest

.PHONY: demo test oldest lint docs tables benchmarks

demo: .venv/with-core
	$(BIN)/netsim demo

test: .venv/with-test
	$(BIN)/python -m pytest -n auto

# The tests, on the oldest dependencies that pyproject.toml allows. These need Python 3.11 or 3.12.
oldest: $(OLDEST)/floors.txt
	NUMBA_CACHE_DIR=$(CURDIR)/$(OLDEST)/kernels $(OLDEST)/bin/python -m pytest -n auto

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/with-docs
	$(BIN)/mkdocs build --strict --config-file .ci/mkdocs.yml

# Rewrites the manual's replication tables.
tables: .venv/with-core
	$(BIN)/python docs/update_tables.py

# For some of them: make benchmarks ONLY="arrays wide"
benchmarks: .venv/with-benchmarks
	$(BIN)/python -m benchmarks $(ONLY)

$(OLDEST)/floors.txt: pyproject.toml .ci/floors.py
	$(PYTHON) -m venv --clear $(OLDEST)
	$(PYTHON) .ci/floors.py > $@.part
	$(OLDEST)/bin/python -m pip install --quiet --constraint $@.part --editable ".[test]"
	mv $@.part $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/with-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
