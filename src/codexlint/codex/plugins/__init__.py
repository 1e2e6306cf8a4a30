"""Plugins: which ones Codex loads, and what each brings."""
