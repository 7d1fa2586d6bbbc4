PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: quickstart test bench lint docs results requirements

quickstart: $(INSTALLED)
	$(BIN)/riskbench run experiment=quickstart

test: $(INSTALLED)-dev
	$(BIN)/pytest -n auto --dist loadfile

# Options go in ARGS, as in `make bench ARGS="paths --ours-only"`.
bench: $(INSTALLED)-peers
	$(if $(ARGS),,$(BIN)/python -m benchmarks.commands)
	$(BIN)/python -m benchmarks.speed $(ARGS)

lint: $(INSTALLED)-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(INSTALLED)-dev
	$(BIN)/python -m harness.cli.methods_page > docs/methods.md
	$(BIN)/mkdocs build

# Redraw the published results from their packs, and quote the article's findings in the README.
results: $(INSTALLED)
	$(BIN)/riskbench report
	$(BIN)/python -m harness.report.readme

# Pin anew, after a change to the dependencies in pyproject.toml. Needs uv, which `make lint` puts in .venv/bin.
PIN := uv pip compile --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
requirements:
	$(PIN) -q -o requirements.txt
	$(PIN) --extra dev -c requirements.txt -q -o requirements-dev.txt
	$(PIN) --extra dev --extra peers -c requirements-dev.txt -q -o .ci/requirements-newest.txt
	$(PIN) --extra dask --extra benchopt --extra peers --resolution lowest-direct \
		| $(PIN) --extra dask --extra benchopt --extra peers --extra test -c - -q -o .ci/requirements-oldest.txt

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "riskbench needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	touch $@

# The file pins all that is needed. Left to itself, pip would add OSQP, which has no wheel for Python 3.15.
$(INSTALLED)-dev: requirements-dev.txt $(INSTALLED)
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps -r requirements-dev.txt
	touch $@

# adelie imports IPython. It asks for a NumPy below 2, and works without.
$(INSTALLED)-peers: $(INSTALLED)
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e '.[peers]' ipython
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps 'adelie>=1.1.52'
	touch $@
