PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check check-kernels bench

demo: .venv/installed
	@folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && export LIFE_DB="$$folder/demo.db" && \
	unset LIFE_WORLD && \
	for command in new "evolve --steps 5" "show --gen 3" "diff 0 3" "replay --no-animate"; do \
		printf '\n$$ life %s\n' "$$command" && $(BIN)/life $$command || exit; \
	done

test: .venv/installed-dev
	$(BIN)/pytest -q -rfEs -n auto --maxprocesses 4

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests that work the kernels hardest, with every access to an array checked.
check-kernels: .venv/installed-dev
	$(BIN)/pytest -q -p checked_kernels -n 2 --dist loadfile tests/native/test_stepping.py \
		tests/native/test_hashlife.py tests/engine/test_rules.py tests/surveys/test_surveys.py

# An ordinary install in an environment of its own, since that is what users run.
bench:
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/pip install -q '.[cluster]'
	.venv/bench/bin/python benchmarks/run.py $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
