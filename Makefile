# Apple's python3 is too old, so take the first that is not.
CANDIDATES := python3 python3.14 python3.13 python3.12 python3.11 python
FOUND = $(shell for python in $(CANDIDATES); do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && \
	echo $$python && break; done)
PYTHON ?= $(or $(FOUND),$(error lifestore needs Python 3.11 or later. Install it from python.org))
BIN := .venv/bin

.PHONY: demo test install test-browsers check check-kernels check-stepping-kernels check-survey-kernels bench

demo test install:
	@$(PYTHON) tasks.py $@

# The web page in Firefox and WebKit. tests/display/page/conftest.py says what to install first.
test-browsers: install
	$(BIN)/pip install -q -e '.[browsers]'
	BROWSERS="firefox webkit" xvfb-run -a $(BIN)/pytest -q tests/display/page -k "firefox or webkit"

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests that work the kernels hardest, with every access to an array checked.
# Each half compiles its own kernels, so `make -j2` runs them side by side.
check-kernels: check-stepping-kernels check-survey-kernels
CHECKED := $(BIN)/pytest -q -p checked_kernels -p no:cacheprovider -k "not numpy"

check-stepping-kernels: install
	$(CHECKED) tests/native/test_stepping.py tests/native/test_hashlife.py \
		tests/engine/test_rules.py tests/test_boards.py tests/test_surfaces.py

check-survey-kernels: install
	$(CHECKED) tests/surveys/test_surveys.py tests/surveys/test_kernel_fates.py

# An ordinary install in an environment of its own, since that is what users run.
bench:
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/pip install -q '.[cluster,predecessor]' jax scipy
	.venv/bench/bin/python benchmarks/run.py $(ONLY)
