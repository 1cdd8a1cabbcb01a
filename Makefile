PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
TOOLS := $(CURDIR)/.tools

.PHONY: setup tools test lint demo bench docs

setup: $(VENV)/.ready

$(VENV)/.ready: pyproject.toml
	test -x $(BIN)/uv || { $(PYTHON) -m venv $(VENV) && $(BIN)/pip install --quiet uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[dev]"
	touch $@

# The newest git needs micromamba; husky and the SARIF schema need npm. Without them, those tests are skipped.
tools:
	test -d "$(TOOLS)/git" || ! command -v micromamba >/dev/null || micromamba create -y -q -p "$(TOOLS)/git" -c conda-forge git
	test -d "$(TOOLS)/npm" || ! command -v npm >/dev/null || npm install --silent --ignore-scripts --legacy-peer-deps --prefix "$(TOOLS)/npm" husky @microsoft/jest-sarif

test: setup tools
	$(BIN)/pytest -q -n auto $(TESTS)

# Real merges against llama.cpp and Ollama. Needs micromamba, and puts about 3 GB in .tools/ the first time.
.PHONY: test-models
test-models: setup
	$(BIN)/python tests/models/servers.py
	$(BIN)/pytest -v -rP tests/models/real_merges.py $(TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/aria-audit rules --format markdown | diff docs/rules.md -
	ARIA_AUDIT_MODEL=none $(BIN)/aria-audit run --all --no-cache --strict

docs: setup
	$(BIN)/aria-audit rules --format markdown >docs/rules.md

demo: setup
	PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

bench: setup
	$(BIN)/python benchmarks/speed.py $(ARGS)
