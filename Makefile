PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
COMPILED := .venv/.compiled
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest
WORKERS := --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The installer leaves it to Python to compile modules, and without a cache every start would do so again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: packages install demo test test-slow test-all lint model-cards reproduction-page

install: $(COMPILED)

packages: $(INSTALLED)

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python .ci/install.py --editable '.[dev]'
	touch $@

# Compiling the modules that a training imports is much quicker than compiling all that are installed.
$(COMPILED): $(INSTALLED)
	$(BIN)/python -c 'import gc; gc.disable(); from demo_trainer import *'
	touch $@

demo: install
	$(BIN)/accelerate launch --config_file recipes/accelerate_configs/single_device.yaml recipes/ner_demo.py $(ARGS)

test: install
	$(PYTEST) $(WORKERS) -m 'not slow' $(ARGS)

test-slow: install
	$(PYTEST) -m slow $(ARGS)

test-all: install
	$(PYTEST) $(WORKERS) $(ARGS)

lint: packages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Each card comes from a real run on the embedded corpus.
CARD_MODELS := FacebookAI/roberta-base google-bert/bert-base-cased

model-cards: install
	for model in $(CARD_MODELS); do \
		name=$$(basename $$model)-demo-ner; \
		$(BIN)/demo-trainer train --model_name_or_path $$model --hub_model_id your-name/$$name \
			--save_strategy no --overwrite_output_dir --output_dir outputs/cards/$$name || exit; \
		cp outputs/cards/$$name/README.md model_cards/$$name.md; \
	done
	$(BIN)/python recipes/prompt_demo.py --hub_model_id your-name/roberta-base-demo-reviews \
		--save_strategy no --overwrite_output_dir --output_dir outputs/cards/reviews
	cp outputs/cards/reviews/README.md model_cards/roberta-base-demo-reviews.md

reproduction-page: install
	$(BIN)/demo-trainer reproduce all --report_only --output_dir results/papers --page docs/results/reproduction.md
