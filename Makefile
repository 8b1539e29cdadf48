PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo serve test test-long lint

demo: $(INSTALLED)
	$(BIN)/tom-graph reason examples/sally-anne.txt

serve: $(INSTALLED)
	$(BIN)/tom-graph serve $(or $(SOURCE),examples/sally-anne.txt)

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto

test-long: $(INSTALLED)
	$(BIN)/pytest -q -m long

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
