CLIENT_FILES = src/clients/waystone.js $(call FIND_FILES,src/clients/lib,*.js)

generated/waystone.js: src/clients/bundle.awk $(CLIENT_FILES)
	$(AM_V_GEN)$(MKDIR_P) generated && \
		$(AWK) -f $(srcdir)/src/clients/bundle.awk $(srcdir)/src/clients/waystone.js >$@.tmp && mv $@.tmp $@

# The server sends each of these, and the joined waystone.js, at /NAME.
PAGE_FILES = src/clients/page/icon.svg src/clients/page/index.html src/clients/page/page.css \
	$(call FIND_FILES,src/clients/page,*.js)

nodist_libwaystone_a_SOURCES += generated/page_files.c
CLEANFILES += generated/page_files.c generated/waystone.js
generated/page_files.c: generated/waystone.js $(PAGE_FILES)
	$(call EMBED,page_files)

EXTRA_DIST += $(CLIENT_FILES) $(PAGE_FILES) \
	src/clients/.npmrc \
	src/clients/bundle.awk \
	src/clients/eslint.config.js \
	src/clients/package-lock.json \
	src/clients/package.json \
	src/clients/tsconfig.json \
	etc/examples/phaser/game.js \
	etc/examples/phaser/index.html \
	tests/browser/package.json \
	tests/client/package.json \
	$(call FIND_FILES,tests/client tests/browser,*.js) \
	$(call FIND_FILES,tests/browser,*.py)

# Without what dotnet leaves beside a project.
CSHARP_FOLDERS = src/clients/csharp tests/csharp etc/examples/console etc/examples/godot etc/examples/unity
EXTRA_DIST += $(foreach path,$(call FIND_FILES,$(CSHARP_FOLDERS),*), \
	$(if $(filter bin obj,$(subst /, ,$(path))),,$(path)))
