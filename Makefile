# Needs only Python 3.11 or later, git and make. hopcore fetches the simulators itself.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format clean

demo: .venv/.installed
	$(BIN)/hopcore demo

test: lint
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: .venv/.installed-dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

clean:
	rm -rf .venv build dist *.egg-info .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("hopcore needs Python 3.11 or later; name one with: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

# Compiling every module of every dependency would double the time; Python does it on first use.
# Some containers forbid that, and every command would then spend a second compiling Numba again.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable

.venv/.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing hopcore and its dependencies into .venv"
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing hopcore and its development tools into .venv"
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed
