PYTHON ?= python3
BIN := .venv/bin
# pip compiles what it installs, but not an editable checkout, and Python may be told to write no bytecode itself.
COMPILE := $(BIN)/python -m compileall -q crawler formscout recognition storage

.PHONY: demo install test lint reference topics benchmarks

demo: .venv/base
	$(BIN)/formscout demo

install: .venv/all
	$(COMPILE)

test: .venv/dev
	$(COMPILE)
	$(BIN)/pytest -n 4 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/base
	$(BIN)/python -m docs.write_commands

topics: .venv/dev
	$(BIN)/python -m benchmarks.topic_fitting --shared "$(SHARED)" --write

benchmarks: .venv/dev
	$(COMPILE)
	$(BIN)/python -m benchmarks --shared "$(SHARED)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[all]"
	touch .venv/base $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[all,dev]"
	touch .venv/base .venv/all $@
