"""Settings: the layers, how they merge, and what Codex accepts in them."""
