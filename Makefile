PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable

# The install leaves compiling to first use, which is quicker only if Python may keep the result.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint docs

demo: .venv/installed
	$(BIN)/crfkit train --task zh_softlexicon
	$(BIN)/crfkit train --task ru_numerals
	echo "王小明毕业于北京大学，现任华为技术有限公司总经理。" | $(BIN)/crfkit tag models/zh_softlexicon
	echo "Виктор Ан на олимпиаде 2014 года занял 1 место в забеге на 500 метров." | $(BIN)/crfkit normalize --model models/ru_numerals

test: .venv/installed-dev
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict --quiet

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
