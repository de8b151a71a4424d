# Beside the documents, so that installing again never overwrites an operator's settings.
dist_doc_DATA = etc/waystone.conf etc/waystone.service etc/nginx.conf etc/haproxy.cfg \
	etc/haproxy-round-robin.cfg

EXTRA_DIST += etc/examples/cave_game.py etc/examples/stream_heads.py

DEBIAN_FILES = $(call FIND_FILES,etc/debian,*)
EXTRA_DIST += $(DEBIAN_FILES) etc/Containerfile etc/Containerfile.dockerignore etc/compose.yaml

# Builds deb/waystone_VERSION_ARCHITECTURE.deb from the release's files. The changelog is written here, so that the
# version has one home.
.PHONY: deb
deb: distdir
	rm -rf deb && $(MKDIR_P) deb && mv $(distdir) deb
	cp -R $(srcdir)/etc/debian deb/$(distdir)/debian
	printf 'waystone (%s) stable; urgency=medium\n\n  * Build version %s from its source.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) "$$(sed -n 's/^Maintainer: //p' $(srcdir)/etc/debian/control)" "$$(date -R)" \
		>deb/$(distdir)/debian/changelog
	cd deb/$(distdir) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	rm -rf deb/$(distdir)

clean-local:
	rm -rf deb
