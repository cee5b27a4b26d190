PYTHON ?= python3
MODELS ?= official
MANIFEST ?= lemas
SYSTEM ?= lemas-tts
WORK ?= build/lemas-$(SYSTEM)-$(or $(ROWS),all)
CONTAINER = yes
OUT ?= $(if $(GENERATE),$(WORK)-results,build/lemas-demo)-$(shell date -u +%Y%m%d-%H%M%S)
OUT := $(OUT)

BIN := .venv/bin
HARNESS := $(BIN)/speech-harness
LIGHT := .venv-verify
INSTALL = $(@D)/bin/python -m pip install --quiet --no-deps --disable-pip-version-check
IN_IMAGE := $(if $(filter no,$(CONTAINER)),,--container)
LOG := $(patsubst %/,%,$(OUT)).log
OR_SHOW_LOG = || { cat "$(LOG)"; exit 1; }
REQUIRE_KEY = $(if $(KEY),@test -f "$(KEY)" || { echo "KEY=$(KEY): no such file. Make one with: $(HARNESS) keygen NAME" >&2; exit 2; })
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate

.PHONY: demo verify test lint image reproduce-lemas bench lock

demo: .venv/runtime.installed
	$(HARNESS) score sample/meta.lst sample/generated --language en --models small --out build/demo --force

verify: $(LIGHT)/verify.installed
	@test -n "$$BUNDLE" || { echo "Name the bundle: make verify BUNDLE=results.zip [KEY=lab.pub]" >&2; exit 2; }
	@$(LIGHT)/bin/speech-harness verify $${KEY:+--key "$$KEY"} -- "$$BUNDLE"

test: .venv/dev.installed
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict harness
	$(BIN)/lint-imports

image: .venv/runtime.installed
	$(HARNESS) image "$(MANIFEST)" --models $(MODELS) $(if $(DATA),--data "$(DATA)")

# The steps' own tables go to a log beside the bundle, so that the output ends in one table: the paper's.
# `claims` exits with 1 for a finding about the paper and with 3 for "not comparable". Both are this target's output.
ifeq ($(strip $(GENERATE)),)
reproduce-lemas: .venv/runtime.installed
	$(if $(DATASET)$(ROWS),$(error DATASET= and ROWS= go with GENERATE='--python my_lemas.py:speak'))
	$(REQUIRE_KEY)
	@mkdir -p "$$(dirname "$(LOG)")"
	$(HARNESS) prepare lemas-demo --out build/lemas-demo-data $(if $(DATA),--from "$(DATA)") > "$(LOG)"
	$(if $(IN_IMAGE),$(HARNESS) image lemas-demo --data build/lemas-demo-data --models $(MODELS) >> "$(LOG)")
	$(HARNESS) run lemas-demo --data build/lemas-demo-data --models $(MODELS) $(IN_IMAGE) --out "$(OUT)" >> "$(LOG)" $(OR_SHOW_LOG)
	$(if $(KEY),$(HARNESS) sign "$(OUT)" --key "$(KEY)")
	$(HARNESS) verify "$(OUT)" >> "$(LOG)" $(OR_SHOW_LOG)
	@echo
	@echo "The bundle verifies. Its report: $(OUT)/report.html"
	@echo "These 20 clips a system are a sample that the authors chose to show. They are not the paper's"
	@echo "test set, whose outputs are unpublished."
	@$(HARNESS) claims lemas "$(OUT)" --table || test $$? -eq 1 -o $$? -eq 3
else
# The image is built first, so that a missing engine shows before hours of generating.
# Exit code 3 means that some rows have no score. The table marks them, so the steps go on.
reproduce-lemas: .venv/runtime.installed
	$(if $(DATASET),,$(error Give DATASET= your copy of the dataset LEMAS-Project/LEMAS-Dataset-eval))
	$(REQUIRE_KEY)
	@mkdir -p "$$(dirname "$(LOG)")"
	$(HARNESS) prepare lemas --from "$(DATASET)" --system "$(SYSTEM)" $(if $(ROWS),--rows "$(ROWS)") --out "$(WORK)" > "$(LOG)"
	$(if $(IN_IMAGE),$(HARNESS) image "$(WORK)/reproduction.yaml" --models $(MODELS) >> "$(LOG)")
	$(HARNESS) generate "$(WORK)/reproduction.yaml" $(GENERATE) --out "$(WORK)/outputs/$(SYSTEM)" || test $$? -eq 3
	$(HARNESS) run "$(WORK)/reproduction.yaml" --models $(MODELS) $(IN_IMAGE) --out "$(OUT)" >> "$(LOG)" || test $$? -eq 3
	$(if $(KEY),$(HARNESS) sign "$(OUT)" --key "$(KEY)")
	$(HARNESS) verify "$(OUT)" >> "$(LOG)" $(OR_SHOW_LOG)
	@echo
	@echo "The bundle verifies. Its report: $(OUT)/report.html"
	@echo "Your system stands beside the paper's $(SYSTEM); SYSTEM= names another."
	@echo "What differs from the paper: the list is our own draw of its design, and its generation settings,"
	@echo "seeds and scoring code are unpublished. The bundle records yours and ours."
	@$(HARNESS) claims "$(WORK)/table-4.yaml" "$(OUT)" --table || test $$? -eq 1 -o $$? -eq 3
endif

bench: .venv/dev.installed
	$(BIN)/python -m benchmarks.throughput $(ARGS)

# Needs uv. The other locks take their versions from the first.
lock:
	$(COMPILE) pyproject.toml --all-extras --group build --group dev -o requirements/dev.txt
	$(COMPILE) pyproject.toml --group build -c requirements/dev.txt -o requirements/runtime.txt
	echo pyworld | $(COMPILE) - --no-deps -c requirements/dev.txt -o requirements/pitch.txt
	$(COMPILE) --group verify --group build -c requirements/dev.txt -o requirements/verify.txt
	echo openai-whisper | $(subst --quiet,,$(COMPILE)) - --no-deps -c requirements/dev.txt >> requirements/verify.txt

$(BIN)/python $(LIGHT)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(patsubst %/bin,%,$(@D))

# The dev lock holds all of the runtime lock.
.venv/%.installed: requirements/%.txt pyproject.toml | $(BIN)/python
	@echo "Installing the locked packages into .venv (about 6 GB the first time)."
	$(INSTALL) --require-hashes -r $<
	$(INSTALL) --no-build-isolation --editable .
	@touch $@ .venv/runtime.installed

$(LIGHT)/verify.installed: requirements/verify.txt pyproject.toml | $(LIGHT)/bin/python
	@echo "Installing what reads a bundle into $(LIGHT) (under 200 MB)."
	@$(INSTALL) --no-compile --require-hashes -r $<
	@$(INSTALL) --no-build-isolation --editable .
	@touch $@
