# `make demo` and `make test` do all the set-up they need. Everything lands in build/.
SHELL := bash
PYTHON ?= python3
export PYTHON
ENTER := source build/env.sh &&
# A sourced ROS brings pytest plugins that fail under a newer pytest than its own.
PYTEST := PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -p xdist -q -ra -n 2 --dist loadfile

.PHONY: build demo test lint test-robot lock clean

build:
	@tools/build.sh

demo: build
	@$(ENTER) python examples/demo.py build/demo.png

# The kernels compile once, on one core, while the linters use the other.
test: build
	@$(ENTER) { python tools/warm_up.py & $(MAKE) -s lint; linted=$$?; wait $$! && exit $$linted; }
	$(ENTER) $(PYTEST) test

lint: build
	$(ENTER) ruff check . && ruff format --check . && mypy

# The library's tests on the NumPy and OpenCV of a Jazzy robot.
test-robot:
	@source tools/venv.sh && make_venv build/robot requirements/robot.txt
	source build/robot/bin/activate && export PYTHONPATH="$$PWD" OMP_NUM_THREADS=1 \
	  NUMBA_CACHE_DIR="$$PWD/build/robot/numba" && $(PYTEST) test --ignore test/graph

# Needs uv.
lock:
	cd requirements && for name in newest robot jazzy; do \
	  uv pip compile -q --universal --python-version 3.10 --no-header --no-annotate \
	    $$name.in -o $$name.txt || exit; done

clean:
	rm -rf build
