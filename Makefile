PYTHON ?= python3
BIN := .venv/bin
# Or pip compiles the newest OpenCV on a Mac for which only an earlier one has wheels.
INSTALL ?= $(BIN)/pip install --quiet --prefer-binary
DATA ?= $(if $(CSSC_TEST_DATA),$(CSSC_TEST_DATA)/data,data)

.PHONY: all paper install test lint bench

all: .venv/.has-base
	$(BIN)/snakemake --cores 8

paper: .venv/.has-base
	$(BIN)/snakemake --cores 8 paper --config data_dir="$(DATA)"

install: .venv/.has-deep .venv/.has-slurm .venv/.has-bench .venv/.has-test .venv/.has-readers .venv/.has-firefox .venv/.has-lint

test: .venv/.has-test
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow"

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	npx --yes prettier@3.10.3 --print-width 100 --check "cssc/**/*.{js,css}"

# `make bench ONLY="accuracy solver"` runs some of them.
bench: .venv/.has-bench
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-base: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	touch $@ .venv/.has-base
