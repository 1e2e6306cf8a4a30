"""Why a pattern cannot be compiled."""


class RegexError(ValueError):
    """A pattern that Codex refuses."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class RegexLimitError(ValueError):
    """A pattern past one of codexlint's own limits. It says nothing about what Codex would do."""
