# A thin layer over CMakePresets.json. With MLIR_DIR set to the lib/cmake/mlir
# folder of an MLIR 22, no system package is installed.

BUILD_PACKAGES := ccache clang-22 cmake libmlir-22-dev libsleef-dev \
  libzstd-dev lld-22 llvm-22-dev mlir-22-tools ninja-build zlib1g-dev
TEST_PACKAGES := llvm-22-tools python3-dev python3-venv
CROSS_PACKAGES := g++-aarch64-linux-gnu qemu-user
OPENCL_PACKAGES := ocl-icd-libopencl1 opencl-c-headers spirv-tools
LINT_PACKAGES := clang-format-22 clang-tidy-22 opencl-c-headers

ifdef MLIR_DIR
  INSTALL := @true
  CONFIGURE := --preset=default -DMLIR_DIR='$(MLIR_DIR)'
  PYTHON ?= python3
else
  INSTALL := @cmake/install-packages.sh
  CONFIGURE := --preset=debian
  PYTHON ?= /usr/bin/python3
endif

VENV := build/venv/bin
WHEEL_PYTHONS ?= 3.11 3.12 3.13
CXX_FILES = $(shell find bench examples include lib python test tools -name '*.cpp' -o -name '*.c' -o -name '*.h')

.PHONY: build demo python wheel large-packages test test-wheel lint format fuzz differential bench bench-everyday \
  bench-pytorch test-all test-pythons accuracy accuracy-hard docs coefficients gpu-kit runtime-aarch64 build-sanitized test-sanitized \
  fuzz-parsers clean libraries-for-wheels wheels test-wheels pocl test-opencl test-opencl-all

build:
	$(INSTALL) $(BUILD_PACKAGES)
	cmake $(CONFIGURE) --log-level=WARNING
	cmake --build build

demo:
	$(INSTALL) $(BUILD_PACKAGES)
	cmake $(CONFIGURE) --log-level=WARNING
	cmake --build build --target cwise-run
	build/bin/cwise-run examples/bias_gelu.mlir \
	  --input='dense<[[-2.0, -1.0, 0.0], [1.0, 2.0, 3.0]]> : tensor<2x3xf32>' \
	  --input='dense<[0.5, 0.0, -0.5]> : tensor<3xf32>'
	build/bin/cwise-run examples/normalize_image.mlir --repeat=20 \
	  --input=random:1080x1920x3 --output=/dev/null

# The package in build/python, which the environment in build/venv imports.
python: $(VENV)/installed
	$(INSTALL) $(BUILD_PACKAGES)
	cmake $(CONFIGURE) --log-level=WARNING \
	  -DCWISE_BUILD_PYTHON=ON -DPython_EXECUTABLE='$(CURDIR)/$(VENV)/python'
	cmake --build build

libraries-for-wheels: python
	cmake --build build --target cwise-wheel-libraries

# $(call pack-wheel,ENVIRONMENT,SUFFIX) fills build/distSUFFIX. It compiles only the extension,
# where `pip wheel .` would compile everything again.
define pack-wheel
	rm -rf build/dist$2
	PATH='$(CURDIR)/$1':"$$PATH" CMAKE_ARGS="$(CONFIGURE) -DCWISE_PREBUILT='$(CURDIR)/build'" \
	  pip wheel --quiet --no-build-isolation --no-deps \
	  --config-settings=build-dir=build/extension$2 --wheel-dir=build/dist$2 .
endef

wheel: libraries-for-wheels
	$(call pack-wheel,$(VENV),)

# For another Python: `make wheel-3.12` fills build/dist-3.12.
wheel-%: libraries-for-wheels
	python=$$(cmake/find-python.sh $*) && "$$python" -m venv build/venv-$*
	build/venv-$*/bin/pip install --quiet --no-compile --constraint test/requirements.txt \
	  auditwheel nanobind numpy patchelf scikit-build-core
	$(call pack-wheel,build/venv-$*/bin,-$*)

wheels: $(WHEEL_PYTHONS:%=wheel-%)

# Without these, the tests that need them skip.
large-packages: $(VENV)/installed
	$(VENV)/pip install --quiet --no-compile --requirement test/requirements-large.txt

test: python
	$(VENV)/lit --succinct --verbose build/test
	$(VENV)/pytest --numprocesses=auto --quiet $(OPTIONS)

test-all: OPTIONS += --exhaustive
test-all: test test-pythons

test-pythons:
	for version in $(firstword $(WHEEL_PYTHONS)) $(lastword $(WHEEL_PYTHONS)); do \
	  if [ -e $(VENV)/python$$version ]; then continue; fi; \
	  if cmake/find-python.sh $$version >/dev/null 2>&1; then $(MAKE) test-python-$$version || exit; \
	  else echo "skipped: Python $$version is not installed"; fi; \
	done

# The tests of what depends on Python's bytecode, on another version.
test-python-%: wheel-%
	build/venv-$*/bin/pip install --quiet --no-compile --constraint test/requirements.txt \
	  bytecode hypothesis ml_dtypes mpmath pytest scipy
	build/venv-$*/bin/pip install --quiet --no-compile --no-deps --force-reinstall build/dist-$*/*.whl
	build/venv-$*/bin/pytest --quiet --targets=cpu \
	  $(patsubst %,test/Python/test_%.py,differential fusion memory_order rewriting same_behaviour)

# Debian 12's PoCL takes no SPIR-V, so this is conda-forge's.
pocl: build/pocl/installed
	$(INSTALL) $(OPENCL_PACKAGES)

build/pocl/installed:
	@command -v micromamba >/dev/null || { echo "error: installing PoCL needs micromamba" >&2; exit 1; }
	rm -rf $(@D)
	micromamba create --yes --quiet --prefix '$(CURDIR)/$(@D)' --channel conda-forge pocl-cpu=7.1
	touch $@

ON_POCL := OCL_ICD_VENDORS='$(CURDIR)/build/pocl/etc/OpenCL/vendors'
TEST_ON_POCL := $(ON_POCL) $(VENV)/pytest --numprocesses=auto --quiet --targets=opencl -k opencl
FUZZ_ON_POCL := $(ON_POCL) PYTHONPATH=test/Execution $(VENV)/python -m fuzz --targets=opencl

test-opencl: python pocl
	$(TEST_ON_POCL) test/Execution
	$(FUZZ_ON_POCL) --count=20

test-opencl-all: python pocl
	$(TEST_ON_POCL) test/Execution --exhaustive
	$(FUZZ_ON_POCL) --count=500

test-wheel: wheel
	$(VENV)/pytest --quiet test/Wheel

test-wheels: wheels
	CWISE_DISTS='$(WHEEL_PYTHONS:%=build/dist-%)' $(VENV)/pytest --quiet test/Wheel

lint: python
	$(INSTALL) $(LINT_PACKAGES)
	clang-format-22 --dry-run --Werror $(CXX_FILES)
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy
	printf '%s\n' $(filter-out %.h,$(CXX_FILES)) | xargs -n 1 -P "$$(nproc)" clang-tidy-22 -p build --quiet

format: $(VENV)/installed
	$(INSTALL) $(LINT_PACKAGES)
	clang-format-22 -i $(CXX_FILES)
	$(VENV)/ruff format

bench: python
	$(VENV)/pip install --quiet --no-compile --requirement bench/requirements.txt
	$(VENV)/python bench/race.py $(OPTIONS)
	$(if $(OPTIONS),,$(VENV)/python bench/everyday.py)
	$(if $(OPTIONS),,$(VENV)/python bench/pytorch.py)

bench-pytorch: python large-packages
	$(VENV)/python bench/pytorch.py $(OPTIONS)

bench-everyday: python large-packages
	$(VENV)/python bench/everyday.py $(OPTIONS)

accuracy: accuracy-hard
	build/bin/cwise-accuracy $(OPTIONS)

accuracy-hard: build $(VENV)/installed
	PYTHONPATH=test/Execution $(VENV)/python -m hard_arguments $(OPTIONS)

# KIT_PYTHON, a name or a path, has the version of the GPU machine's Python.
KIT_PYTHON ?= python3.12
KIT_VERSION = $(patsubst python%,%,$(notdir $(KIT_PYTHON)))
gpu-kit: export PATH := $(if $(findstring /,$(KIT_PYTHON)),$(dir $(KIT_PYTHON)):)$(PATH)
gpu-kit: wheel-$(KIT_VERSION)
	build/venv-$(KIT_VERSION)/bin/python bench/kit/pack.py build/dist-$(KIT_VERSION)/*.whl build/gpu-kit

docs: build $(VENV)/installed
	$(VENV)/python docs/generate.py docs

coefficients: $(VENV)/installed
	$(VENV)/python lib/Target/Cpu/Math/fit.py

runtime-aarch64: build/aarch64/root
	$(INSTALL) $(BUILD_PACKAGES) $(CROSS_PACKAGES)
	cmake -B build/aarch64 -G Ninja --toolchain cmake/aarch64.cmake --log-level=WARNING \
	  -DCWISE_RUNTIME_ONLY=ON -DCMAKE_PREFIX_PATH='$(CURDIR)/$</usr'
	cmake --build build/aarch64

build/aarch64/root:
	cmake/unpack-packages.sh arm64 $@ libsleef-dev libsleef3

differential: python
	PYTHONPATH=test/Python $(VENV)/python -m differential $(OPTIONS)

fuzz: build $(VENV)/installed
	PYTHONPATH=test/Execution $(VENV)/python -m fuzz $(OPTIONS)

# MLIR itself is built without ASan, so its allocators must not poison memory, and its tools
# load ASan late.
ASAN := ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:verify_asan_link_order=0 \
  LD_LIBRARY_PATH="$$(clang-22 -print-runtime-dir)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}"
# These measure memory, or load the runtime into a program that has no ASan.
UNSANITIZED := ahead_of_time calling_convention cuda_driver cuda_runtime_calls install memory
FUZZ_SECONDS ?= 600

build-sanitized: $(VENV)/installed
	$(INSTALL) $(BUILD_PACKAGES) libclang-rt-22-dev
	cmake --preset=sanitize --log-level=WARNING
	$(ASAN) cmake --build build/sanitize --target all fuzz-npy fuzz-syntax

test-sanitized: build build-sanitized
	$(ASAN) $(VENV)/lit --succinct --verbose build/sanitize/test
	$(ASAN) CWISE_BIN=build/sanitize/bin $(VENV)/pytest --numprocesses=auto --quiet test/Execution \
	  $(UNSANITIZED:%=--ignore=test/Execution/test_%.py) $(OPTIONS)

fuzz-parsers: build-sanitized
	$(VENV)/python test/Fuzzers/seed.py build/sanitize/corpus
	cd build/sanitize && for name in npy syntax; do \
	  $(ASAN) bin/fuzz-$$name corpus/$$name -max_total_time=$(FUZZ_SECONDS) -max_len=2048 || exit; \
	done

clean:
	rm -rf build

$(VENV)/installed: test/requirements.txt
	$(INSTALL) $(TEST_PACKAGES)
	$(PYTHON) -m venv build/venv
	$(VENV)/pip install --quiet --requirement $<
	cd $(VENV)/../lib/python*/site-packages && echo ../../../../python > cwise.pth
	touch $@
