"""Planned fixes as a unified diff."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from codexlint.fixes.applying import Change
from codexlint.redaction import hiding, redact_source
from codexlint.report.layout import Line, line


def diff_lines(change: Change, path: str, context: int = 3) -> Iterator[Line]:
    """The real texts are compared and the masked ones shown, so this is for reading and not for `patch`."""
    old, new = _rows(change.before.text), _rows(change.after.text)
    hide = hiding([change.before])  # a fix may take away the name that marked a secret
    shown_old, shown_new = _rows(redact_source(change.before)), _rows(hide(redact_source(change.after)))
    yield line((f"--- {'/dev/null' if change.is_new else path}", "bold"))
    yield line((f"+++ {path}", "bold"))
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(context):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield line((f"@@ -{_extent(old_start, old_end)} +{_extent(new_start, new_end)} @@", "cyan"))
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


def _rows(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _extent(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
