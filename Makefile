PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PORT ?= 8000
CORPUS ?= ../shared/data
MDX := tests/support/mdx
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

# The topic reaches the command as typed, whatever quotes or dollar signs it holds.
override TOPIC := $(value TOPIC)
export TOPIC

.PHONY: run sample test test-slow lint corpus real-model soak bench bench-article mdx

ifeq ($(TOPIC),)
run: sample
	exec $(BIN)/pensieve serve --port $(PORT)
else
run: $(VENV)/installed
	$(BIN)/pensieve write -- "$$TOPIC"
endif

# Only in a workspace that has no run yet.
sample: $(VENV)/installed
	@[ "$$($(BIN)/pensieve runs --limit 1 --json)" != "[]" ] || \
		$(BIN)/pensieve write "How Pensieve checks citations" --offline --no-web \
			$(foreach page,citations evidence sources,--public-source docs/$(page).md)

test: $(VENV)/installed-dev mdx
	$(PYTEST) -m 'not (slow or corpus or real_model)'

test-slow: $(VENV)/installed-dev mdx
	$(PYTEST) -m slow
ifdef TEST_POSTGRES_URL
	TEST_DATABASE_URL="$$TEST_POSTGRES_URL" $(PYTEST) -m 'django_db and not (slow or corpus or real_model)'
endif

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	PYTHONPATH=. $(BIN)/django-admin makemigrations --check --dry-run --settings tests.settings

corpus: $(VENV)/installed-dev mdx
	PENSIEVE_CORPUS="$(abspath $(CORPUS))" $(BIN)/pytest -q -s -m corpus tests/corpus

real-model: $(VENV)/installed-dev
	$(BIN)/pytest -q -s -m real_model tests/flows/test_real_model.py

soak: $(VENV)/installed-dev
	$(BIN)/python -m tests.faults.soak

bench-article: $(VENV)/installed-dev
	@$(BIN)/python -m tests.benchmarks.article

# The last line of each is JSON.
bench: bench-article
	@for name in many audit recall publish desk api evidence large; do \
		echo "== $$name" && $(BIN)/python -m tests.benchmarks.$$name || exit; done

# Without Node, the tests that use the real MDX compiler skip.
mdx: $(if $(shell command -v npm),$(MDX)/node_modules)

$(MDX)/node_modules: $(MDX)/package.json
	cd $(MDX) && npm install --no-package-lock --no-audit --no-fund --silent
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Pensieve needs Python 3.15 or later. Try: make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/installed
