PYTHON ?= python3
BIN := .venv/bin

.PHONY: papers test lint bench accuracy

papers: .venv/ready
	$(BIN)/confclass run configs/pima.yaml configs/balance.yaml configs/kde-bagging.yaml
	$(BIN)/confclass sweep --thresholds 0.1:1.0
	$(BIN)/confclass report results/

test: .venv/ready-test
	$(BIN)/pytest -n auto

lint: .venv/ready-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready .venv-deslib/ready
	$(BIN)/python -m benchmarks.speed.folds
	$(BIN)/python -m benchmarks.speed.scaling
	$(BIN)/python -m benchmarks.speed.cache
	$(BIN)/python -m benchmarks.speed.reading
	$(BIN)/python -m benchmarks.speed.report
	$(BIN)/python -m benchmarks.agreement.compare

# Needs apt-get and dpkg, as some of its data sets come from Debian's packages.
accuracy: .venv/ready .venv-deslib/ready
	$(PYTHON) -m venv .venv-suite
	.venv-suite/bin/python -m pip install --quiet -r benchmarks/accuracy/requirements.txt
	mkdir -p .accuracy_cache/debian
	cd .accuracy_cache/debian && apt-get download weka r-cran-mlbench && for f in *.deb; do dpkg -x $$f .; done
	.venv-suite/bin/python -m benchmarks.accuracy.prepare .accuracy_cache/debian
	set -e; for half in design test; do \
	  $(BIN)/python -m benchmarks.accuracy.rivals $$half logistic random_forest gradient_boosting tuned_svm; \
	  .venv-deslib/bin/python -m benchmarks.accuracy.rivals $$half knora_u meta_des; \
	  $(BIN)/python -m benchmarks.accuracy.default $$half; done
	$(BIN)/python -m benchmarks.accuracy.extremes
	$(BIN)/python -m benchmarks.accuracy.tables

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/ready-%: .venv/ready
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[$*]'
	touch $@

# DESlib needs an older scikit-learn, so it has an environment of its own.
.venv-deslib/ready: benchmarks/deslib-requirements.txt
	$(PYTHON) -m venv .venv-deslib
	.venv-deslib/bin/python -m pip install --quiet -r $<
	touch $@
