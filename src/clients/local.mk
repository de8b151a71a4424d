EXTRA_DIST += tests/vectors/motion.json
