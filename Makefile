# Targets and file names are relative, so that the checkout's own path may hold spaces.

PYTHON ?= python3
PREFIX ?= /usr/local
# For packagers: a Python that has the dependencies, so that none is fetched or copied, and where git, jq and rclone are.
RUNTIME_PYTHON =
RUNTIME_PATH =

ACTIONLINT_VERSION = 1.7.12
BATS_VERSION = 1.13.0
CLAUDE_VERSION = 2.1.358
CODEX_VERSION = 0.177.3
GEMINI_VERSION = 0.72.0
HERMES_VERSION = 0.19.0
OPENCODE_VERSION = 1.19.5
PI_VERSION = 0.73.1
ATHERIS_VERSION = 3.0.0
CCUSAGE_VERSION = 20.0.24
DEADNIX_VERSION = 1.3.1
DUCKDB_VERSION = 2.0.1
MINIO_VERSION = 2025.01.20.14.49.07
# The newest for which every pinned dependency has a wheel.
NEWEST_PYTHON_VERSION = 3.15.1
RCLONE_VERSION = 1.73.3
SETUPTOOLS_VERSION = 84.2.1
STATIX_VERSION = 0.5.8
UV_VERSION = 0.13.15

PY = .venv/bin/python
PIP = $(PY) -m pip install --quiet --disable-pip-version-check
# `nix develop` sets WHEEL_RPATH to where its C++ library is. The tests clear the environment, so it goes into the files.
LINK_WHEELS = $(if $(WHEEL_RPATH),find .venv -name '*.so' -type f -exec patchelf --add-rpath '$(WHEEL_RPATH)' {} +)
NPM = npm install --no-audit --no-fund --loglevel=error
BATS_DIR = .tools/bats-$(BATS_VERSION)
CLAUDE_DIR = .tools/claude-$(CLAUDE_VERSION)
CODEX = .tools/codex-$(CODEX_VERSION)/node_modules/.bin/codex
GEMINI = .tools/gemini-$(GEMINI_VERSION)/node_modules/.bin/gemini
HERMES = .tools/hermes-$(HERMES_VERSION)/bin/hermes
OPENCODE = .tools/opencode-$(OPENCODE_VERSION)/node_modules/.bin/opencode
PI = .tools/pi-$(PI_VERSION)/node_modules/.bin/pi
CCUSAGE = .tools/ccusage-$(CCUSAGE_VERSION)/node_modules/.bin/ccusage
LOG_READER = .tools/claude-code-log-1.7.0/bin/claude-code-log
NIX_LINTERS = .tools/statix-$(STATIX_VERSION)-deadnix-$(DEADNIX_VERSION)/bin
FLEET_TOOLS = .tools/rclone-$(RCLONE_VERSION)-minio-$(MINIO_VERSION)/bin
NEWEST_PYTHON = .tools/python-$(NEWEST_PYTHON_VERSION)/bin/python3
ATHERIS = .tools/atheris-$(ATHERIS_VERSION)
DUCKDB = .tools/duckdb-$(DUCKDB_VERSION)
ACTIONLINT = .tools/actionlint-$(ACTIONLINT_VERSION)/bin/actionlint
UV = .tools/uv-$(UV_VERSION)/bin/uv
WHEELS = .tools/wheels
BATS := $(if $(shell command -v bats),,$(BATS_DIR)/node_modules/bats/bin/bats)

SHELL_FILES = $(wildcard bin/* hooks/capture hooks/git-guard hooks/shield lib/*.sh lib/afterlog/agents/*/*.sh \
	pkg/launcher pkg/*.sh nix/*.sh .ci/run demo/run tests/rig/*.sh tests/run-bats tests/*.bash tests/*/*.bats tests/*/*.bash)
FAULT_BATS = $(wildcard tests/*/*_kills.bats)
LONG_BATS = $(addprefix tests/,capture/hook_broken.bats capture/hook_detach.bats capture/hook_refusals.bats \
	capture/settings.bats commands/commands.bats)
# Those left out have targets of their own.
QUICK_BATS = $(filter-out $(FAULT_BATS) $(LONG_BATS) tests/e2e/% tests/fleet/% tests/install/%,$(wildcard tests/*/*.bats))
BATS_FILES = $(QUICK_BATS)
MARKS = not long and not faults

# How many tests run at once, in pytest and in bats: one more than the processors, as many tests spend time waiting.
JOBS := $(shell expr "$$(getconf _NPROCESSORS_ONLN)" + 1)
PYTEST = $(PY) -m pytest -q --numprocesses $(JOBS) --dist worksteal $(PYTEST_FLAGS)
RUN_BATS = BATS_FLAGS='$(BATS_FLAGS)' tests/run-bats

# Runs a command away from the user's settings, sessions and archive. .venv/bin comes first
# because a version manager's python3 shim does not work without its HOME.
ISOLATED = scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && trap 'exit 130' INT TERM && \
	mkdir "$$scratch/home" "$$scratch/tmp" && \
	env -i HOME="$$scratch/home" TMPDIR="$$scratch/tmp" LANG=C.UTF-8 TERM="$${TERM:-dumb}" CI="$${CI:-}" \
	PATH="$$PWD/.venv/bin:$$PATH:$$PWD/$(BATS_DIR)/node_modules/bats/bin"

.PHONY: all install uninstall wheel test test-bats test-pytest test-long test-faults test-newest lint lint-workflow e2e test-fleet test-install \
	test-browser test-nix test-platforms demo bench fuzz clean

all: .venv/.runtime
	@$(PY) -m compileall -q lib

# Paths go by the environment, which needs no quoting.
install uninstall: export PREFIX := $(PREFIX)
install: $(if $(RUNTIME_PYTHON),,.venv/.runtime)
	"$${RUNTIME_PYTHON:-$(PY)}" -E -B pkg/install.py install

uninstall:
	"$(PYTHON)" -E -B pkg/install.py uninstall

wheel: .venv/.runtime
	$(PY) -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .

test: all .venv/.dev $(BATS)
	@$(MAKE) --no-print-directory --jobs 2 --keep-going test-bats test-pytest

test-bats: all $(BATS)
	@$(ISOLATED) JOBS=$(JOBS) $(RUN_BATS) $(BATS_FILES)

test-pytest: all .venv/.dev
	@$(ISOLATED) $(PYTEST) -m '$(MARKS)'

test-long:
	@$(MAKE) --no-print-directory test BATS_FILES='$(LONG_BATS)' MARKS='long and not faults'

test-faults: all .venv/.dev $(BATS)
	@$(ISOLATED) JOBS=$(JOBS) $(RUN_BATS) $(FAULT_BATS)
	@$(ISOLATED) $(PYTEST) -m faults

# In a copy of the tree, since the programs run with the .venv beside them.
test-newest: $(NEWEST_PYTHON) $(BATS)
	@copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && trap 'exit 130' INT TERM && \
		git ls-files -z --cached --others --exclude-standard | tar -c -f - --null -T - | tar -x -f - -C "$$copy" && \
		ln -s "$$PWD/.tools" "$$copy/.tools" && $(MAKE) -C "$$copy" PYTHON="$$PWD/$(NEWEST_PYTHON)" test test-long

# mandoc looks for the pages that ours refer to in the directory that it runs in.
lint: .venv/.dev
	$(PY) -m ruff check
	$(PY) -m ruff format --check
	$(PY) -m mypy
	$(PY) -m mypy --platform darwin --cache-dir .mypy_cache/darwin
	shellcheck -x -P SCRIPTDIR $(SHELL_FILES)
	cd man && mandoc -Tlint -Wstyle *.[157]

lint-workflow: $(ACTIONLINT)
	$(ACTIONLINT) .github/workflows/*.yml

e2e: all $(BATS) $(CLAUDE_DIR)/node_modules/.bin/claude $(CODEX) $(GEMINI) $(PI) $(OPENCODE) $(HERMES) $(CCUSAGE) $(LOG_READER)
	@$(ISOLATED) RIG_CLAUDE="$$PWD/$(CLAUDE_DIR)/node_modules/.bin/claude" \
		RIG_CODEX="$$PWD/$(CODEX)" RIG_GEMINI="$$PWD/$(GEMINI)" \
		RIG_PI="$$PWD/$(PI)" RIG_OPENCODE="$$PWD/$(OPENCODE)" RIG_HERMES="$$PWD/$(HERMES)" \
		CCUSAGE="$$PWD/$(CCUSAGE)" LOG_READER="$$PWD/$(LOG_READER)" JOBS=$(JOBS) $(RUN_BATS) tests/e2e/*.bats

test-browser: all .venv/.dev
	@$(ISOLATED) $(PY) -m pytest -q tests/sharing/test_browser.py

# RCLONE=/usr/bin/rclone tries another release.
FLEET = $(ISOLATED) RCLONE="$(or $(RCLONE),$$PWD/$(FLEET_TOOLS)/rclone)" MINIO="$$PWD/$(FLEET_TOOLS)/minio"

test-fleet: all .venv/.dev $(BATS) $(CLAUDE_DIR)/node_modules/.bin/claude $(FLEET_TOOLS)/rclone $(DUCKDB)/duckdb
	@$(FLEET) STORIES="$$STORIES" PYTHONPATH="$$PWD/$(DUCKDB)" $(PYTEST) tests/fleet tests/compatibility/test_old_remote.py
	@$(FLEET) RIG_CLAUDE="$$PWD/$(CLAUDE_DIR)/node_modules/.bin/claude" $(RUN_BATS) tests/fleet/*.bats

INSTALLING = $(ISOLATED) RIG_CLAUDE="$$PWD/$(CLAUDE_DIR)/node_modules/.bin/claude" WHEELS="$$PWD/$(WHEELS)"

test-install: all $(BATS) $(CLAUDE_DIR)/node_modules/.bin/claude $(WHEELS)/.done $(UV)
	@$(INSTALLING) UV="$$PWD/$(UV)" JOBS=$(JOBS) $(RUN_BATS) tests/install/plugin.bats tests/install/wheel.bats tests/install/make.bats

test-nix: all $(BATS) $(CLAUDE_DIR)/node_modules/.bin/claude $(WHEELS)/.done $(NIX_LINTERS)/statix
	@$(INSTALLING) NIX_LINTERS="$$PWD/$(NIX_LINTERS)" $(RUN_BATS) tests/install/nix.bats

# Not isolated: it runs nothing of ours, and needs the user's way to the package index.
test-platforms: $(UV)
	UV_CACHE_DIR=.tools/uv-cache $(PY) tests/install/platforms.py $(UV)

demo: all
	@demo/run

bench: all .venv/.bench $(CCUSAGE)
	@$(ISOLATED) CCUSAGE="$$PWD/$(CCUSAGE)" TRANSCRIPTS="$$TRANSCRIPTS" PYTHONPATH=lib:tests $(PY) -m bench $(ONLY)

FUZZ_SECONDS = 120
fuzz: all $(ATHERIS)/atheris
	@for target in $(or $(ONLY),stream walker editor shell); do \
		($(ISOLATED) PYTHONPATH="lib:tests:$(ATHERIS)" $(PY) -m fuzz $$target -max_total_time=$(FUZZ_SECONDS) \
			-max_len=512 -len_control=0 -timeout=10 -artifact_prefix=$(ATHERIS)/) || exit; \
	done

clean:
	rm -rf .venv .tools build dist lib/*.egg-info .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find . -name __pycache__ -prune -exec rm -rf {} +

.venv/.runtime: requirements.txt
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "afterlog needs Python 3.11 or newer, and '$(PYTHON)' is not: try make PYTHON=python3.12" >&2; exit 1; }
	"$(PYTHON)" -m venv .venv
	grep -v '^hyperscan' requirements.txt >.venv/required.txt
	$(PIP) --requirement .venv/required.txt
	@$(PIP) --only-binary :all: --constraint requirements.txt hyperscan || \
		echo "hyperscan could not be installed: afterlog gives the same results without it, more slowly" >&2
	$(LINK_WHEELS)
	@touch $@

.venv/.dev .venv/.bench: .venv/.%: requirements-%.txt .venv/.runtime
	$(PIP) --requirement $<
	$(LINK_WHEELS)
	@touch $@

$(BATS_DIR)/node_modules/bats/bin/bats:
	$(NPM) --prefix $(BATS_DIR) bats@$(BATS_VERSION)

$(CLAUDE_DIR)/node_modules/.bin/claude:
	$(NPM) --prefix $(CLAUDE_DIR) @anthropic-ai/claude-code@$(CLAUDE_VERSION)

$(CODEX):
	$(NPM) --prefix .tools/codex-$(CODEX_VERSION) @openai/codex@$(CODEX_VERSION)

$(GEMINI):
	$(NPM) --prefix .tools/gemini-$(GEMINI_VERSION) @google/gemini-cli@$(GEMINI_VERSION)

$(PI):
	$(NPM) --prefix .tools/pi-$(PI_VERSION) @mariozechner/pi-coding-agent@$(PI_VERSION)

$(OPENCODE):
	$(NPM) --prefix .tools/opencode-$(OPENCODE_VERSION) opencode-ai@$(OPENCODE_VERSION)

$(HERMES):
	"$(PYTHON)" -m venv $(patsubst %/bin,%,$(@D))
	$(@D)/python -m pip install --quiet --disable-pip-version-check 'hermes-agent[anthropic]==$(HERMES_VERSION)'

$(CCUSAGE):
	$(NPM) --prefix .tools/ccusage-$(CCUSAGE_VERSION) ccusage@$(CCUSAGE_VERSION)

$(LOG_READER):
	"$(PYTHON)" -m venv $(patsubst %/bin,%,$(@D))
	$(@D)/python -m pip install --quiet --disable-pip-version-check claude-code-log==1.7.0

# The package index for installs in the rig, which has no network.
$(WHEELS)/.done: requirements.txt .venv/.runtime
	rm -rf $(WHEELS)
	$(PY) -m pip download --quiet --disable-pip-version-check --only-binary :all: --dest $(WHEELS) \
		--requirement requirements.txt setuptools==$(SETUPTOOLS_VERSION)
	@touch $@

$(UV): | .venv/.runtime
	$(PIP) --target $(patsubst %/bin,%,$(@D)) uv==$(UV_VERSION)

$(ATHERIS)/atheris: | .venv/.runtime
	$(PIP) --only-binary :all: --target $(@D) atheris==$(ATHERIS_VERSION)

$(DUCKDB)/duckdb: | .venv/.runtime
	$(PIP) --only-binary :all: --target $(@D) duckdb==$(DUCKDB_VERSION)

$(FLEET_TOOLS)/rclone:
	@command -v micromamba >/dev/null || { echo "rclone and MinIO come from conda-forge: install micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$$PWD/$(patsubst %/bin,%,$(@D))" --override-channels --channel conda-forge \
		rclone=$(RCLONE_VERSION) minio-server=$(MINIO_VERSION)

$(NEWEST_PYTHON):
	@command -v micromamba >/dev/null || { echo "the newest Python comes from conda-forge: install micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$$PWD/$(patsubst %/bin,%,$(@D))" --override-channels --channel conda-forge \
		python=$(NEWEST_PYTHON_VERSION)

$(NIX_LINTERS)/statix:
	@command -v micromamba >/dev/null || { echo "statix and deadnix come from conda-forge: install micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$$PWD/$(patsubst %/bin,%,$(@D))" --override-channels --channel conda-forge \
		statix=$(STATIX_VERSION) deadnix=$(DEADNIX_VERSION)

$(ACTIONLINT):
	@command -v micromamba >/dev/null || { echo "actionlint comes from conda-forge: install micromamba" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$$PWD/$(patsubst %/bin,%,$(@D))" --override-channels --channel conda-forge \
		actionlint=$(ACTIONLINT_VERSION)
