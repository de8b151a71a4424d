# "make lint" checks, and "make format" rewrites.

C_FILES = $(call FIND_FILES,src tests etc,*.[ch])
PYTHON_FILES = $(call FIND_FILES,src tests etc,*.py)
# mypy takes one at a time, since scripts in different folders may share a name.
TYPED_FOLDERS = $(filter-out tests/e2e/,$(sort $(dir $(PYTHON_FILES))))
SHELL_FILES = bootstrap .ci/run $(call FIND_FILES,src tests etc,*.sh)
BLACK = $(PYTHON) -m black --quiet --line-length 120
# The analyzer's default budget a function is five times this, and takes minutes longer.
TIDY_FLAGS = -std=gnu11 -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=45000

EXTRA_DIST += .ci/run .clang-format .clang-tidy .flake8 .mypy.ini

.PHONY: format lint lint-quick lint-layers lint-c lint-tidy lint-python lint-shell lint-javascript lint-manual lint-dist
lint: lint-quick lint-tidy
lint-quick: lint-dist lint-layers lint-python lint-shell lint-javascript lint-manual lint-c

# The tarball, and the Debian package that is built from it, must lack nothing.
UNDISTRIBUTED = $(filter-out %.gitignore $(DISTFILES:$(srcdir)/%=%),$(shell git -C $(srcdir) ls-files))
lint-dist:
	@$(if $(UNDISTRIBUTED),echo 'No local.mk lists $(UNDISTRIBUTED)' >&2; exit 1)

lint-layers:
	@$(PYTHON) $(srcdir)/tests/lint/layers.py

lint-c:
	@cd $(srcdir) && clang-format --dry-run --Werror $(C_FILES)

lint-tidy:
	@printf '$(srcdir)/%s\n' $(filter %.c,$(C_FILES)) | xargs -P "$$(nproc)" -I '{}' \
		clang-tidy --quiet '{}' -- $(DEFS) $(AM_CPPFLAGS) $(TIDY_FLAGS)

lint-python:
	@cd $(srcdir) && $(BLACK) --check --diff $(PYTHON_FILES)
	@cd $(srcdir) && $(PYTHON) -m flake8 $(PYTHON_FILES)
	@cd $(srcdir) && for folder in $(TYPED_FOLDERS); do $(PYTHON) -m mypy $$folder*.py || exit; done

lint-shell:
	@cd $(srcdir) && shellcheck $(SHELL_FILES)

lint-javascript: $(CLIENT_MODULES)
	@$(NPM) run lint
	@$(NPM) run typecheck

lint-manual:
	@$(PYTHON) $(srcdir)/tests/lint/links.py
	@! groff -man -ww -z $(srcdir)/docs/waystone.1 2>&1 | grep .

format: $(CLIENT_MODULES)
	cd $(srcdir) && clang-format -i $(C_FILES) && $(BLACK) $(PYTHON_FILES)
	$(NPM) run format
