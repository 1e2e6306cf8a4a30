"""Planned fixes as a unified diff."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from codexlint.engine.fixing import Change
from codexlint.redaction import hiding, redact_source
from codexlint.report.terminal import Line, line
from codexlint.syntax.source import Source

_CONTEXT = 3


def diff_lines(change: Change, path: str) -> Iterator[Line]:
    """The real texts are compared and the masked ones shown, so this is for reading and not for `patch`."""
    old, new = (text.removesuffix("\n").split("\n") for text in (change.before.text, change.text))
    hide = hiding([change.before])  # a fix may take away the name that marked a secret
    shown = redact_source(change.before), hide(redact_source(Source(change.before.path, change.text)))
    shown_old, shown_new = (text.replace("\r\n", "\n").split("\n") for text in shown)
    yield line((f"--- {path}", "bold"))
    yield line((f"+++ {path}", "bold"))
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield line((f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@", "cyan"))
        for tag, old_from, old_to, new_from, new_to in hunk:
            if tag == "equal":
                # A runner obeys `::` after leading blanks.
                yield from (
                    line(" " + text.replace("::", ": :", text.lstrip().startswith("::")))
                    for text in shown_old[old_from:old_to]
                )
            else:
                yield from (line((f"-{text}", "red")) for text in shown_old[old_from:old_to])
                yield from (line((f"+{text}", "green")) for text in shown_new[new_from:new_to])
