PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
SCHEDULER := .venv/jupyter-scheduler
BUILT := .venv/.built
DEMO := .venv/.demo
MCP_1 := .venv/mcp-1
IPYKERNEL_6 := .venv/ipykernel-6
PYARROW := .venv/pyarrow
CONDA_ENV := .venv/conda
WHEELS := .venv/wheels
JULIA := .venv/julia
CONDA := $(firstword $(foreach each,micromamba mamba conda,$(shell command -v $(each) 2>/dev/null)))
OLDER_HUBS := .venv/jupyterhub-4 .venv/jupyterhub-5
LOWEST := .venv/lowest
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix labextension --silent
EXTENSION := .venv/share/jupyter/labextensions/jupyter-automation
FRONT_END := $(shell find labextension/src labextension/style labextension/schema -type f) \
	$(wildcard labextension/*.json labextension/*.mjs)
LOWEST_TESTS := tests/server/test_cli.py tests/server/test_first_pages.py tests/widgets/test_magics.py \
	tests/stores/test_postgres.py tests/unit/test_declarations.py tests/unit/test_slots.py \
	tests/server/test_held_kernels.py tests/kernels/test_env_files.py \
	tests/unit/test_drawing.py tests/unit/test_expressions.py \
	tests/kernels/test_reports.py::test_a_workflow_mails_its_last_notebook_and_any_steps_files \
	tests/engine/test_notifications.py::test_mail_has_the_cell_the_error_a_link_and_the_report

.PHONY: run quick test test-lowest lint generate screenshot prompt fuzz bench chaos soak wakeups \
	windows julia

# The development environment, if there is one, already has all that the examples need.
run: $(if $(wildcard $(READY)),$(BUILT),$(DEMO))
	$(BIN)/python scripts/demo.py $(ARGS)

quick: $(BUILT)
	$(NPM) test
	$(BIN)/pytest -n 2 -m quick tests/unit tests/engine tests/stores tests/releases $(ARGS)

test: $(BUILT) $(SCHEDULER) $(MCP_1) $(IPYKERNEL_6) $(PYARROW) $(OLDER_HUBS) $(if $(CONDA),$(WHEELS))
	$(if $(ARGS),,$(NPM) test)
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/pytest -n 2 --dist loadfile $(or $(ARGS),$(LOWEST_TESTS))

lint: $(BUILT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate.py --check
	$(NPM) run lint

generate: $(READY)
	$(BIN)/python scripts/generate.py

screenshot: $(BUILT)
	$(BIN)/python -m scripts.screenshot
	$(BIN)/python -m scripts.screenshot_debug

prompt: $(READY)
	$(BIN)/pip install --quiet gguf huggingface-hub
	$(BIN)/python -m scripts.small_model

fuzz: $(READY)
	$(BIN)/pip install --quiet schemathesis
	$(BIN)/python -m scripts.fuzz_rest $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks.compare $(ARGS)

chaos: $(READY) $(if $(findstring --extras,$(ARGS)),$(WHEELS))
	$(BIN)/python -m benchmarks.chaos $(ARGS)

soak: $(READY)
	$(BIN)/python -m benchmarks.soak $(ARGS)

wakeups: $(READY)
	$(BIN)/python -m benchmarks.wakeups $(ARGS)

windows: $(READY)
	$(BIN)/python -m scripts.windows $(ARGS)

julia: $(READY) | $(JULIA)
	$(BIN)/python -m scripts.julia_inputs $(JULIA)/bin/julia

# Installing builds the front end, so a change to that installs again.
$(DEMO): pyproject.toml notebooks/requirements.txt $(FRONT_END)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[lab,notify]' --requirement notebooks/requirements.txt
	touch $@

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(BUILT)

# The agent tool is tested on both major versions of its SDK.
$(MCP_1): | $(READY)
	$(BIN)/pip install --quiet --target $@ 'mcp<2'

# A run must end the same way on both major versions of the Python kernel.
$(IPYKERNEL_6): | $(READY)
	$(BIN)/pip install --quiet --no-deps --target $@ 'ipykernel<7' nest-asyncio

# pandas loads it wherever it is installed, so forks are tested with it and without.
$(PYARROW): | $(READY)
	$(BIN)/pip install --quiet --no-deps --target $@ pyarrow

# Projects are tested on the oldest Python that a kernel may have, in a real conda environment.
$(CONDA_ENV): | $(READY)
	$(CONDA) create --quiet --yes --prefix $@ --channel conda-forge python=3.9 ipykernel pip

$(JULIA): | $(READY)
	$(or $(CONDA),$(error This needs micromamba or conda)) create --quiet --yes --prefix $@ \
		--channel conda-forge julia

# What uv builds from in the tests, which reach no index.
$(WHEELS): | $(CONDA_ENV)
	$(CONDA_ENV)/bin/python -m pip download --quiet --dest $@ ipykernel setuptools six

# The wake-up service is tested on each major version of JupyterHub that it supports.
.venv/jupyterhub-4: | $(READY)
	$(BIN)/pip install --quiet --no-deps --target $@ \
		'jupyterhub==4.1.*' async-generator jupyter-telemetry ruamel.yaml

.venv/jupyterhub-5: | $(READY)
	$(BIN)/pip install --quiet --no-deps --target $@ 'jupyterhub==5.*'

# The oldest versions that pyproject.toml allows. The extras `prompts` and `hub` stay out, since
# they would raise pydantic and tornado.
$(LOWEST)/.installed: pyproject.toml | $(BUILT)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	SKIP_JUPYTER_BUILDER=1 $(BIN)/uv pip install --quiet --python $(LOWEST) --compile-bytecode \
		--resolution lowest-direct --editable '.[lab,notify,postgres,mcp,dask]' \
		'aiosmtpd>=1.4.6' 'hypothesis>=6.140' 'matplotlib>=3.10' 'pandas>=2.3' 'pypdfium2>=4.30' \
		'pytest>=9' 'pytest-asyncio>=1.3' 'pytest-timeout>=2.4' 'pytest-xdist>=3.8'
	touch $@

# Installing builds the front end. This builds it again after its source has changed.
$(BUILT): $(FRONT_END) | $(READY)
	$(NPM) install
	$(NPM) run build
	rm -rf $(EXTENSION)
	cp -R jupyter_automation/labextension $(EXTENSION)
	touch $@

# For the tests of importing from it. It pins old libraries, so it stays off everyone else's path.
$(SCHEDULER): | $(READY)
	$(BIN)/pip install --quiet --no-deps --target $@ \
		'jupyter-scheduler~=2.12' 'croniter~=1.4' fsspec 'pytz==2024.2' 'sqlalchemy~=2.0'
