PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# The tests start Python many times, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test check bench spark oldest-spark clean

demo: $(VENV)/.core
	$(BIN)/redtopk mine -t data/shop.csv -k 5 --measure support --format table
	$(BIN)/redtopk mine -t data/shop.csv --format table

# The Spark tests are one group, so they share a JVM. The largest group starts first. ARGS=-n0 runs without workers.
test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto --dist loadgroup $(ARGS)

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# pysubgroup asks for NumPy 1, but its beam search runs on NumPy 2.
bench: $(VENV)/.bench
	$(BIN)/pip install --quiet --no-deps pysubgroup
	$(BIN)/python benchmarks/run.py $(ARGS)

# Installs PySpark, after which `make test` and `make bench` include Spark.
spark: $(VENV)/.spark-connect

oldest-spark:
	$(PYTHON) -m venv $(VENV)/oldest
	$(VENV)/oldest/bin/pip install --quiet --editable '.[spark]' 'pyspark==3.5.0' pytest
	$(VENV)/oldest/bin/pytest tests/spark

clean:
	rm -rf $(VENV) build dist .mypy_cache .pytest_cache .ruff_cache

$(VENV)/.core: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev $(VENV)/.bench $(VENV)/.spark-connect: $(VENV)/.%: $(VENV)/.core
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
