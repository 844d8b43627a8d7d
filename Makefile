PYTHON ?= python3
AUDIT ?= parameters/examples/hiring/audit.yml
# In the activated conda environment of environment.yml, use that and make no .venv.
ifeq ($(notdir $(CONDA_DEFAULT_ENV)),auditlib)
BIN := $(CONDA_PREFIX)/bin
TOOLS := conda-tools
else
BIN := .venv/bin
INSTALLED := .venv/installed
TOOLS := .venv/tools
endif
INSTALL := .venv/bin/uv pip install --quiet --python .venv --compile-bytecode -c requirements.txt

.DEFAULT_GOAL := help
.PHONY: help setup tools conda-tools audit lab test test-browser lint bench simulate docs pins

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-13s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

setup: $(INSTALLED) ## Install what an audit needs into .venv

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "auditlib needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(INSTALL) -e .
	.venv/bin/python -m compileall -q auditlib
	touch $@

tools: $(TOOLS) ## Install the development tools too

.venv/tools: .venv/installed
	$(INSTALL) -e ".[dev]"
	touch $@

conda-tools:
	"$(BIN)/python" -m pip install --quiet -c requirements.txt -e ".[dev]"

audit: export AUDIT := $(AUDIT)
audit: setup ## Audit the example, or your own: make audit AUDIT=path/to/audit.yml
	@"$(BIN)/auditlib" run "$$AUDIT"

lab: setup ## Open the analyst's workbook in JupyterLab
	"$(BIN)/auditlib" lab

test: tools ## Run the tests; they need no browser
	"$(BIN)/pytest" -n auto --maxprocesses 4 --dist loadscope

test-browser: tools ## Run the tests that drive Chromium, which must be on the PATH
	"$(BIN)/pytest" -m browser

lint: tools ## Run ruff on all code and mypy on the library
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

bench: tools ## Measure speed and memory beside other tools (about 20 minutes)
	"$(BIN)/python" tests/benchmarks/speed.py

simulate: tools ## Measure false findings, power and coverage (about 10 minutes)
	"$(BIN)/python" tests/benchmarks/simulate.py

docs: setup ## Regenerate the reference pages and the JSON Schemas
	"$(BIN)/python" docs/generate.py

pins: setup ## Bring requirements.txt into line with pyproject.toml
	.venv/bin/uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 --extra dev pyproject.toml -o requirements.txt
