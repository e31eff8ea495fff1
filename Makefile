PYTHON ?= python3
PORT ?= 8000
DIST ?= dist
BIN := .venv/bin

.PHONY: demo test check fix dist

demo: .venv/installed
	$(BIN)/python manage.py demo --port $(PORT)

# Many tests start the product anew, so it must be free to keep its bytecode.
test: .venv/installed-dev
	PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	home=$$(mktemp -d) && BLINDPANEL_HOME=$$home $(BIN)/python manage.py makemigrations --check --dry-run && rm -r $$home

fix: .venv/installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

# The wheel, and a CycloneDX bill of materials of what it runs on: the pinned versions, and declared licences.
dist: .venv/installed-dev
	$(BIN)/uv build --quiet --wheel --python $(BIN)/python --out-dir "$(DIST)"
	runtime=$$(mktemp -d) && trap 'rm -r $$runtime' EXIT && \
	$(BIN)/uv venv --quiet --python $(BIN)/python $$runtime && \
	$(BIN)/uv pip install --quiet --python $$runtime -r pyproject.toml --all-extras -c requirements-dev.txt && \
	$(BIN)/cyclonedx-py environment $$runtime --pyproject pyproject.toml --gather-license-texts \
		--output-reproducible --output-file "$(DIST)/blindpanel.cdx.json"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@ .venv/installed
