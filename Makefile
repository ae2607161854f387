# `make demo` and `make test` need only Python 3.11 or later: they build .venv themselves.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip --quiet --disable-pip-version-check

.PHONY: demo test quick lint docs lock

# The demo holds planted faults, so its FAIL is the expected verdict.
demo: $(VENV)/.product
	$(BIN)/ifixai run --demo --exit-zero

# Tests that install another harness are left to .ci/run, which empties MARKS.
MARKS ?= not installs
PYTEST = $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test: $(VENV)/.tools
	$(PYTEST) -m "$(MARKS)" $(ARGS)

quick: $(VENV)/.tools
	$(PYTEST) --quick -q -r fE -m "not service and not installs" $(ARGS)

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Rewrites the files that are generated from the code.
docs: $(VENV)/.tools
	$(BIN)/python -m tests.support.generated

lock:
	uv pip compile pyproject.toml --all-extras --group test --group lint --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml requirements.lock | $(BIN)/python
	$(PIP) install --constraint requirements.lock --editable .
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	$(PIP) install --requirement requirements.lock
	@touch $@
