# "make check" runs the unit tests, then check-e2e and check-client. Each of the three also runs alone.

EXTRA_DIST += tests/pytest.ini tests/harness/leaks.supp $(call FIND_FILES,tests,*.py) \
	tests/releases/game.sql tests/releases/package.json $(call FIND_FILES,tests/releases/0.1.0 tests/vectors,*)

TEST_ENVIRONMENT = WAYSTONE='$(abs_builddir)/waystone' PYTHON='$(PYTHON)' PYTHONDONTWRITEBYTECODE=1
# Tests spend much of their time waiting for ticks, so a core has room for two. Each worker has its own PostgreSQL.
TEST_WORKERS = $$(($$(nproc) < 4 ? 2 * $$(nproc) : 8))
CLIENT_MODULES = $(srcdir)/src/clients/node_modules/.package-lock.json
NPM = cd $(srcdir)/src/clients && $(TEST_ENVIRONMENT) npm --silent

.PHONY: test-programs check-unit check-e2e check-client check-threads check-install check-packages
test-programs: $(bin_PROGRAMS) $(check_LIBRARIES) $(check_PROGRAMS)

check-unit: test-programs
	@$(MAKE) $(AM_MAKEFLAGS) check-TESTS VERBOSE=1

check-e2e: test-programs
	@$(PYTHON) -c 'import cryptography, jwt, psycopg, pytest_timeout, websocket, xdist' || { \
		echo 'The end-to-end tests need packages that "./bootstrap check" installs.' >&2; exit 1; }
	cd $(srcdir)/tests && $(TEST_ENVIRONMENT) $(PYTHON) -m pytest -q -n $(TEST_WORKERS) $(PYTEST_FLAGS)

# Reading maps and finding paths from the command line take one thread.
check-threads:
	@$(MAKE) $(AM_MAKEFLAGS) check-e2e PYTEST_FLAGS="--ignore-glob='*/test_map_*' --ignore=e2e/test_path.py $(PYTEST_FLAGS)"

check-install: dist
	cd $(srcdir)/tests && $(TEST_ENVIRONMENT) WAYSTONE_TARBALL='$(abs_builddir)/$(distdir).tar.gz' \
		$(PYTHON) -m pytest -q install/test_install.py $(PYTEST_FLAGS)

# After "make deb".
check-packages:
	cd $(srcdir)/tests && $(TEST_ENVIRONMENT) WAYSTONE_DEB="$$(echo '$(abs_builddir)'/deb/waystone_*.deb)" \
		$(PYTHON) -m pytest -q install/test_packages.py $(PYTEST_FLAGS)

$(CLIENT_MODULES): $(srcdir)/src/clients/package-lock.json
	cd $(srcdir)/src/clients && npm ci --no-audit --no-fund

check-client: waystone$(EXEEXT) $(CLIENT_MODULES)
	$(NPM) test

# npm installs into the source tree, which distcheck makes read-only.
check-local: check-e2e
	@if test -n "$$(find $(srcdir)/src/clients -prune -perm -u+w)" && command -v npm >/dev/null; \
	then $(MAKE) $(AM_MAKEFLAGS) check-client; \
	else echo "SKIP: the JavaScript client's tests need npm and a source tree that can be written to"; fi
