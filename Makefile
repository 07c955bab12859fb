PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: help demo test-fast test test-slow test-all soak bench bench-drift bench-pricing lint
.PHONY: fuzz schemas dashboards constraints upgrade-fixture

help:
	@echo "make demo         settle bets on a local Kafka and Postgres, and check the result"
	@echo "make test-fast    run the tests that need no server (ARGS='-k name' goes to pytest)"
	@echo "make test         run those, and each feature once on a real Kafka and Postgres"
	@echo "make test-slow    run the rest: every other test on servers, installs and fault runs"
	@echo "make test-all     run every test"
	@echo "make soak         200 runbook steps, then a million bets through a hundred faults"
	@echo "make fuzz         fuzz the readers of bets and of draws' records, for two minutes"
	@echo "make bench-drift  measure false alarms, and how soon faults are found"
	@echo "make bench-pricing  time a card's price, and a hall's against plain Python"
	@echo "make bench        measure speed and memory against their targets (ARGS=--help)"
	@echo "make lint         check style, types and the direction of imports"
	@echo "make schemas      write schemas/ again from the message types"
	@echo "make dashboards   write the Grafana dashboards again from their source"
	@echo "make upgrade-fixture  have a release write its snapshot again; ARGS=0.1.0 picks one"
	@echo "make constraints  lock every dependency at its newest allowed version"

demo: $(VENV)/.has-local
	$(BIN)/fairsettle demo $(ARGS)

# The tests start Python hundreds of times, which is quicker with bytecode and no BLAS threads.
PYTEST := PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest \
	--dist=loadfile --no-loadscope-reorder --max-worker-restart=0

test-fast: $(VENV)/.has-dev
	$(PYTEST) --numprocesses=2 -m fast $(ARGS)

# These mostly wait for servers, so three processes pay even on two cores.
test: $(VENV)/.has-dev
	$(PYTEST) --numprocesses=3 -m 'not slow' $(ARGS)

test-slow: $(VENV)/.has-dev
	$(PYTEST) --numprocesses=3 -m slow $(ARGS)

# One run is quicker than the tiers in turn: the other tests go on beside the long fault run.
test-all: $(VENV)/.has-dev
	$(PYTEST) --numprocesses=3 $(ARGS)

soak: $(VENV)/.has-dev
	$(BIN)/python -m tests.runbooks $(RUNBOOK_ARGS)
	$(BIN)/python -m tests.faults.soak $(ARGS)

fuzz: $(VENV)/.has-dev $(VENV)/.has-fuzz
	$(BIN)/python -m tests.fuzz $(ARGS)

bench-drift: $(VENV)/.has-dev
	$(BIN)/python -m benchmarks.drift $(ARGS)

bench-pricing: $(VENV)/.has-dev
	$(BIN)/python -m benchmarks.pricing

bench: $(VENV)/.has-dev
	@$(BIN)/python -m benchmarks $(ARGS)

lint: $(VENV)/.has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(VENV)/.has-dev
	$(BIN)/python -m worker.web.schemas schemas

dashboards: $(VENV)/.has-dev
	$(BIN)/python -m deploy.grafana.generate

upgrade-fixture: $(VENV)/.has-dev
	$(BIN)/python -m tests.upgrade.generate $(ARGS)

# Resolved in an empty environment, so that nothing installed by hand gets locked.
constraints: | $(BIN)/pip
	$(BIN)/python -m venv --clear build/constraints
	build/constraints/bin/python $(INSTALL) --editable '.[dev,fuzz]'
	build/constraints/bin/python -m pip freeze --exclude-editable > build/constraints/versions
	{ echo '# Written by `make constraints`.'; cat build/constraints/versions; } > constraints.txt
	rm -rf build/constraints

# One stamp per extra: the demo does not wait for the test tools to install.
$(VENV)/.has-%: pyproject.toml constraints.txt $(wildcard worker/core/fair/c/* worker/*/*/*.c) | $(BIN)/pip
	@echo "Installing dependencies into $(VENV)"
	@$(BIN)/python $(INSTALL) --constraint constraints.txt --editable '.[$*]'
	@touch $@

# pip arrives last, so an environment that has it is whole.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "fairsettle needs Python 3.11 or newer, which '$(PYTHON)' is not." >&2; \
	  echo "Name one that is, for example: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 2; }
	@$(PYTHON) -c 'import venv, ensurepip' 2>/dev/null || { \
	  echo "'$(PYTHON)' cannot make a virtual environment: it lacks venv or ensurepip." >&2; \
	  echo "On Debian or Ubuntu: sudo apt install python3-venv" >&2; exit 2; }
	$(PYTHON) -m venv $(VENV)
