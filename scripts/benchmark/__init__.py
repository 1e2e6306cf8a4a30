"""Time codexlint and agnix in turn on generated and real trees: `python -m scripts.benchmark --help`."""
