PYTHON ?= python3
VENV ?= .venv
FAISS_GPU := faiss-gpu==1.15.1
BIN := $(VENV)/bin

.PHONY: run test lint lint-python lint-js gpu

run: $(VENV)/.app-installed
	$(BIN)/python -m curalink serve $(ARGS)

test: $(VENV)/.dev-installed lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: lint-python lint-js

lint-python: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/.package-lock.json
	npm run --silent lint

# The two FAISS packages overwrite each other's files, so one must go before the other comes.
gpu: $(VENV)/.app-installed
	$(BIN)/python -m pip download --quiet --no-deps --dest $(VENV)/wheels $(FAISS_GPU)
	$(BIN)/python -m pip uninstall --yes faiss-cpu faiss-gpu
	$(BIN)/python -m pip install --find-links $(VENV)/wheels $(FAISS_GPU)
	$(BIN)/python -c 'import faiss, torch; print("GPUs for FAISS:", faiss.get_num_gpus(), "- for torch:", torch.cuda.device_count())'

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Curalink needs Python 3.11 or newer; name one with PYTHON=")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app-installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install $(PIP_OPTIONS) -r requirements.txt -e .
	touch $@

$(VENV)/.dev-installed: requirements-dev.txt requirements-peers.txt $(VENV)/.app-installed
	$(BIN)/python -m pip install $(PIP_OPTIONS) -r requirements-dev.txt
	$(BIN)/python -m pip install $(PIP_OPTIONS) --no-deps -r requirements-peers.txt
	touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
