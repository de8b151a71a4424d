CLIENT_FILES = src/clients/waystone.js $(call FIND_FILES,src/clients/lib,*.js)

generated/waystone.js: src/clients/bundle.awk $(CLIENT_FILES)
	$(AM_V_GEN)$(MKDIR_P) generated && \
		$(AWK) -f $(srcdir)/src/clients/bundle.awk $(srcdir)/src/clients/waystone.js >$@.tmp && mv $@.tmp $@

# The server sends each of these, and the joined waystone.js, at /NAME.
PAGE_FILES = \
	src/clients/page/art.js \
	src/clients/page/charts.js \
	src/clients/page/chat.js \
	src/clients/page/controls.js \
	src/clients/page/dom.js \
	src/clients/page/ground.js \
	src/clients/page/icon.svg \
	src/clients/page/index.html \
	src/clients/page/inspector.js \
	src/clients/page/operator.js \
	src/clients/page/overview.js \
	src/clients/page/page.css \
	src/clients/page/page.js \
	src/clients/page/props.js \
	src/clients/page/replay.js \
	src/clients/page/scene.js \
	src/clients/page/sprites.js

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
	tests/vectors/motion.json \
	$(call FIND_FILES,tests/client tests/browser,*.js) \
	$(call FIND_FILES,tests/browser,*.py)
