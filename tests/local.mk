# Every file of these folders is distributed, so a new test needs no line here.
PYTHON_TEST_FILES = $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/tests/e2e/*.py $(srcdir)/tests/harness/*.py))
EXTRA_DIST += tests/pytest.ini $(PYTHON_TEST_FILES)
