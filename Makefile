# PYTHON=… uses an existing interpreter as it is, and downloads nothing.
ifdef PYTHON
READY :=
else
PYTHON := .venv/bin/python
READY := .venv/ready
endif

export PYTHONPATH := $(CURDIR)/src:$(CURDIR)/generated$(if $(PYTHONPATH),:$(PYTHONPATH))

.PHONY: regenerate compile check test test-faults test-gpu bench lock

.venv/ready: requirements.lock
	python3 -m venv .venv
	.venv/bin/python -m pip install --quiet --requirement requirements.lock
	CUBIND_PURE=1 .venv/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

regenerate: $(READY)
	$(PYTHON) -m cubind generate $(if $(INCLUDE),--include "$(INCLUDE)")

check: $(READY)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	$(PYTHON) -m cubind generate --check

# The compiled call path, in place. Without a compiler, calls go through libffi.
compile: $(READY)
	-$(PYTHON) src/cubind/_compiled/build.py

test: compile
	$(PYTHON) -m pytest tests --ignore=tests/gpu --ignore=tests/faults $(ARGS)

test-faults: $(READY)
	$(PYTHON) -m pytest tests/faults $(ARGS)

test-gpu: compile
	$(PYTHON) -m pytest tests/gpu $(ARGS)

bench: compile
	$(PYTHON) -m benchmarks $(ARGS)

# Needs uv.
lock:
	uv pip compile pyproject.toml --extra generator --extra nvrtc --extra nvjitlink --extra runtime --extra curand \
		 --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
