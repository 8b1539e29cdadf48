PYTHON ?= python3
BIN := .venv/bin
STORY := examples/sally-anne.txt

.PHONY: demo serve test test-long lint

demo: .venv/installed-core
	@cat $(STORY)
	@echo
	$(BIN)/tom-graph reason $(STORY)
	@echo
	$(BIN)/tom-graph why $(STORY) "Where will Sally look for the marble?"
	@echo
	$(BIN)/tom-graph why $(STORY) "Where does Anne think Sally thinks the marble is?"

serve: .venv/installed-server
	$(BIN)/tom-graph serve $(SOURCE)

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

test-long: .venv/installed-dev
	$(BIN)/pytest -q -m long

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each target installs only the extra that it needs; "core" is none.
.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.$(filter-out [core],[$*])'
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
