"""The one gate between users' text and any output.

`plain` says what is plainly no secret, `patterns` what plainly is one, `words` applies both to a command line,
`settings` to a value and `files` to a file. `output` masks what those found wherever else it turns up.
Masking keeps the length of the text, so spans stay true.
"""

from codexlint.redaction.files import hiding, redact_source, reveals_secret
from codexlint.redaction.output import (
    NOT_SHOWN,
    gate,
    is_quotable,
    redact_data,
    redact_from,
    redact_message,
    redact_output,
    redact_span,
    watch,
    watch_command,
    watch_script,
)
from codexlint.redaction.settings import redact_value
from codexlint.redaction.words import redact_command, redact_text

__all__ = [
    "NOT_SHOWN",
    "gate",
    "hiding",
    "is_quotable",
    "redact_command",
    "redact_data",
    "redact_from",
    "redact_message",
    "redact_output",
    "redact_source",
    "redact_span",
    "redact_text",
    "redact_value",
    "reveals_secret",
    "watch",
    "watch_command",
    "watch_script",
]
