EXTRA_DIST += tests/vectors/streams.json
