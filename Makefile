PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/all
	$(BIN)/nodalong demo

test: .venv/dev
	$(BIN)/nodalong assets --recogniser tiny --voices
	$(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

# The versions that were tested. `make PINS=` takes the newest that pyproject.toml allows.
PINS ?= --constraint constraints.txt

.venv/all: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --prefer-binary $(PINS) -e ".[all]"
	touch $@

.venv/dev: .venv/all
	$(BIN)/python -m pip install --quiet --prefer-binary $(PINS) -e ".[all,speech,dev]"
	touch $@
