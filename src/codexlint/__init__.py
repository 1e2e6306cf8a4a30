"""A linter and auditor for OpenAI Codex configuration."""

__version__ = "0.3.0"
