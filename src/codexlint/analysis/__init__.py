"""codexlint's own judgement of a setup, on top of the facts in `codex`."""
