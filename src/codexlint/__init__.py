"""A linter and auditor for OpenAI Codex configuration."""

__version__ = "0.2.0"
