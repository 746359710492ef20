PYTHON ?= python3
PORT ?= 8501
BIN := .venv/bin
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: run test lint bench docs

run: .venv/.app
	$(BIN)/streamlit run app.py --server.address 127.0.0.1 --server.port $(PORT)

test: .venv/.dev
	$(BIN)/pytest -q -rfEs -n 2 --dist loadfile --ignore tests/browser
	$(BIN)/pytest -q -rfEs tests/browser

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/.dev
	$(BIN)/python docs/reference.py build/reference

bench: .venv/.dev
	$(BIN)/python -m benchmarks.features

.venv/.app: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
