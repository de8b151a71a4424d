"""The checker's rules, a file for each subject. Each file lists its own in RULES."""
