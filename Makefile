# PYTHON=… uses an existing interpreter as it is, and downloads nothing.
ifdef PYTHON
READY :=
else
PYTHON := .venv/bin/python
READY := .venv/ready
endif

export PYTHONPATH := $(CURDIR)/src:$(CURDIR)/generated$(if $(PYTHONPATH),:$(PYTHONPATH))

.PHONY: regenerate review compile check test test-asan test-lowest test-faults test-releases test-gpu test-soak bench lock

.venv/ready: requirements.lock
	python3 -m venv .venv
	.venv/bin/python -m pip install --quiet --requirement requirements.lock
	CUBIND_PURE=1 .venv/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# CUDA=13.0 picks another release, and INCLUDE=DIR installed headers. Windows sets INCLUDE, and
# clusters set CUDA, so neither is taken from the environment.
CUDA :=
INCLUDE :=
SOURCE = $(if $(CUDA),--cuda "$(CUDA)") $(if $(INCLUDE),--include "$(INCLUDE)")

regenerate: $(READY)
	$(PYTHON) -m cubind generate $(SOURCE) $(ARGS)
	$(PYTHON) -m cubind schema specs

# Markdown for a pull request. BASE is a git revision, or a release such as 13.0.
BASE ?= main
review: $(READY)
	@$(PYTHON) -m cubind diff "$(BASE)" $(SOURCE) $(ARGS)

# A wrapper reuses its parameters' names and returns what cffi gives. Its calls are what is checked.
WRAPPER_TYPES := $(addprefix --disable-error-code=,assignment misc no-any-return return-value)

check: $(READY)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	$(PYTHON) -m mypy generated $(WRAPPER_TYPES)
	$(PYTHON) -c "from importlinter.cli import lint_imports_command as lint; lint()" --no-cache --no-logo
	$(PYTHON) -m cubind generate --check

# The compiled build, in place. ONLY=driver leaves out the other libraries, and CUBIND_PURE=1 all.
ONLY :=
compile: $(READY)
	$(if $(filter-out 0,$(CUBIND_PURE)),,CUBIND_PURE=1 $(PYTHON) -m cubind._compiled.build $(ONLY))

# Everything on the compiled build, and then the bindings' own tests again on the plain one.
BINDING_TESTS := tests/api tests/lifetimes tests/math tests/objects tests/builds/test_native.py \
	$(addprefix tests/conformance/test_,enums.py structs.py unions.py)

test: compile
	$(PYTHON) -m pytest -n auto tests $(addprefix --ignore=tests/,gpu faults releases) $(ARGS)
	$(if $(ARGS),,CUBIND_PURE=1 $(PYTHON) -m pytest -n auto $(BINDING_TESTS))

# The compiled build under AddressSanitizer, in a folder of its own. That keeps NVRTC from finding
# its built-in functions, so the tests that compile CUDA C++ are left out.
test-asan: export CUBIND_BUILD := asan
test-asan: $(READY)
	CFLAGS="-O0 -g -fsanitize=address" CUBIND_PURE=1 $(PYTHON) -m cubind._compiled.build
	PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD="$$(gcc -print-file-name=libasan.so)" \
		$(PYTHON) -m pytest -n auto tests/builds tests/conformance tests/lifetimes tests/math \
		tests/objects/test_arguments.py tests/objects/test_layouts.py \
		-k "not (plain_build or the_compiler_confirms or elsewhere)" $(ARGS)

# The lowest versions that pyproject.toml allows, with the test tools of the lock file. The generator
# pins cffi, so a second step lowers it to what the bindings alone allow.
LOWEST := .venv-lowest/bin/python
INSTALL_LOWEST := $(LOWEST) -m uv pip install --quiet --python $(LOWEST) --only-binary :all:

.venv-lowest/ready: pyproject.toml requirements.lock
	python3 -m venv --clear .venv-lowest
	$(LOWEST) -m pip install --quiet uv
	$(INSTALL_LOWEST) --resolution lowest-direct --requirements pyproject.toml \
		--extra generator --extra nvrtc --extra nvjitlink --extra runtime --extra curand
	$(INSTALL_LOWEST) --resolution lowest-direct --requirements pyproject.toml --upgrade-package cffi
	grep -E '^(fastjsonschema|hypothesis|pytest|pytest-xdist)==' requirements.lock \
		| $(INSTALL_LOWEST) --requirements -
	touch $@

# Only the quick tests. The text of the committed schemas is that of the locked pydantic.
test-lowest: .venv-lowest/ready
	$(LOWEST) -m pytest -n auto tests/api tests/generator tests/lifetimes tests/math tests/objects \
		tests/conformance/test_enums.py tests/conformance/test_structs.py \
		tests/conformance/test_unions.py \
		-k "not (test_typing or test_state_machine or test_upgrade or schemas_are_fresh)" $(ARGS)

test-faults: $(READY)
	$(PYTHON) -m pytest tests/faults $(ARGS)

# Every release that the specs serve, or those in CUDA="12.9 13.0".
test-releases: $(READY)
	CUBIND_RELEASES="$(CUDA)" $(PYTHON) -m pytest tests/releases $(ARGS)

# On each build with default settings, and again with guards. PURE=0 or 1 picks one build.
PURE := 0 1
GPU_TESTS = $(PYTHON) -m pytest tests/gpu -m "not alone" -n auto --dist worksteal $(ARGS)
test-gpu: compile
	for pure in $(PURE); do for debug in 0 1; do \
		CUBIND_PURE=$$pure CUBIND_DEBUG=$$debug $(GPU_TESTS) || exit; \
	done; done

# The long runs, which need the GPU to themselves.
test-soak: compile
	$(PYTHON) -m pytest tests/gpu -m alone $(ARGS)

bench: compile
	$(PYTHON) -m benchmarks $(ARGS)

# Needs uv.
lock:
	uv pip compile pyproject.toml --extra generator --extra nvrtc --extra nvjitlink --extra runtime --extra curand \
		 --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
