PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --constraint requirements/constraints.txt

ifdef ROS_DISTRO
VENV_OPTIONS := --system-site-packages
export LD_LIBRARY_PATH := $(CURDIR)/$(VENV)/lib:$(LD_LIBRARY_PATH)
# A ROS installation's own pytest plugins may not load under the pinned pytest.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD := 1
else
ROS_WHEELS := --requirement requirements/ros-wheels.txt
endif

.PHONY: setup models demo lint test acceptance tools

setup: $(VENV)/.interfaces

models: setup
	$(BIN)/scene-reasoning fetch-models

demo: setup
	$(BIN)/scene-reasoning demo

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

test: lint models
	tools/loopback $(BIN)/python -m pytest

acceptance: models
	tools/loopback $(BIN)/python -m pytest -m slow
	tools/loopback $(BIN)/python -m scene_reasoning.evaluation.acceptance

tools:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))' || \
	  { echo "Python 3.10 to 3.12 is needed: run, for example, make PYTHON=python3.12 $(MAKECMDGOALS)" >&2; exit 1; }
	@command -v cmake >/dev/null && command -v c++ >/dev/null && \
	  $(PYTHON) -c 'import ensurepip, os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null || \
	  { echo "A build tool is missing: sudo apt install cmake g++ python3-dev python3-venv" >&2; exit 1; }

$(VENV)/.packages: setup.py $(wildcard requirements/*.txt) | tools
	@echo "Installing into $(VENV). PyPI's torch for Linux brings several GB of CUDA; docs/install.md shows how to leave that out."
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)
	$(INSTALL) $(ROS_WHEELS) --editable '.[dev,train]'
	@touch $(VENV)/COLCON_IGNORE $@

$(VENV)/.interfaces: $(wildcard interfaces/*.* interfaces/*/*.*) | $(VENV)/.packages
	tools/build-interfaces $(VENV)
	@touch $@
