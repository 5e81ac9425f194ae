PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test test-lowest lint wheel benchmark pango

demo: .venv/.installed pango
	$(BIN)/regreport run configs/hills.yaml --out reports/demo

test: .venv/.dev pango
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

# Runs the tests with each library at the lowest version that pyproject.toml allows.
# The shipped JSON Schema is as the newest msgspec writes it, so that one test is left out.
test-lowest: pango
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	grep -oE '"[][a-z-]+>=[0-9.]+' pyproject.toml | grep -v setuptools | tr -d '"' | sed 's/>=/==/' >"$$away/lowest.txt"; \
	$(PYTHON) -m venv "$$away/env"; "$$away/env/bin/pip" install -q -r "$$away/lowest.txt" -e ".[dev]"; \
	"$$away/env/bin/pytest" -q -n auto --maxprocesses 4 --dist worksteal -k "not test_the_shipped_schema_is_current"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the built wheel far from the checkout, and runs an example with it.
wheel: .venv/.dev pango
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m build --outdir "$$away" . >/dev/null; \
	$(BIN)/python -m venv "$$away/env"; cd "$$away"; env/bin/pip install -q ./*.whl; \
	env/bin/regreport example hills .; env/bin/regreport run hills.yaml; \
	test -s reports/hills/*/report.html; test -s reports/hills/*/report.pdf

benchmark: .venv/.dev pango
	$(BIN)/pip install -q statsmodels pyfixest
	$(BIN)/python benchmarks/speed.py

pango: .venv/.installed
	@$(BIN)/python -c "import weasyprint" >/dev/null 2>&1 || \
	if command -v apt-get >/dev/null; then \
		$(SUDO) apt-get update -q && $(SUDO) apt-get install -qy libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0; \
	elif command -v brew >/dev/null; then brew install pango; \
	else echo "The PDF needs Pango. Install it with your system's package manager." >&2; fi

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
