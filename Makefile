PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
SCHEDULER := .venv/jupyter-scheduler
BUILT := .venv/.built
MCP_1 := .venv/mcp-1
IPYKERNEL_6 := .venv/ipykernel-6
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --prefix labextension --silent
EXTENSION := .venv/share/jupyter/labextensions/jupyter-automation
FRONT_END := $(shell find labextension/src labextension/style labextension/schema -type f) \
	$(wildcard labextension/*.json labextension/*.mjs)

.PHONY: run test lint generate screenshot prompt fuzz bench chaos soak wakeups

run: $(BUILT)
	$(BIN)/python scripts/demo.py $(ARGS)

test: $(BUILT) $(SCHEDULER) $(MCP_1) $(IPYKERNEL_6)
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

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

prompt: $(READY)
	$(BIN)/pip install --quiet gguf huggingface-hub
	$(BIN)/python -m scripts.small_model

fuzz: $(READY)
	$(BIN)/pip install --quiet schemathesis
	$(BIN)/python -m scripts.fuzz_rest $(ARGS)

bench: $(READY)
	$(BIN)/python -m benchmarks.compare $(ARGS)

chaos: $(READY)
	$(BIN)/python -m benchmarks.chaos $(ARGS)

soak: $(READY)
	$(BIN)/python -m benchmarks.soak $(ARGS)

wakeups: $(READY)
	$(BIN)/python -m benchmarks.wakeups $(ARGS)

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
