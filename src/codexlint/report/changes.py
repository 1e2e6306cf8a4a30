"""Changes in effect, looser first, as text, JSON or Markdown."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from codexlint.analysis.compare.change import DIRECTIONS, Change
from codexlint.redaction import is_quotable, redact_command
from codexlint.report.layout import Line, line
from codexlint.report.origins import origin_json, origin_text

_COLOURS = {"looser": "bold red", "stricter": "bold green", "neutral": "bold"}
_LABEL_WIDTH = 10
_MOST_IN_MARKDOWN = 200  # for each direction; a job summary holds 1 MiB


class ChangeReport:
    def __init__(self, changes: Iterable[Change], cwd: str, user_home: str) -> None:
        # Setups that share a file each have its changes.
        distinct = {(one.message, *origin_json(one.place).values()): _redacted(one) for one in changes}
        self.changes = sorted(distinct.values(), key=lambda one: (DIRECTIONS.index(one.direction), not one.is_grave))
        self._cwd = cwd
        self._user_home = user_home

    def data(self) -> dict[str, object]:
        return {
            "changes": [
                {
                    "direction": change.direction,
                    "message": change.message,
                    **origin_json(change.place),
                    "witness": change.witness,
                    "notes": change.notes,
                }
                for change in self.changes
            ]
        }

    def lines(self) -> Iterator[Line]:
        margin = " " * _LABEL_WIDTH
        for change in self.changes:
            label = (change.direction.ljust(_LABEL_WIDTH), _COLOURS[change.direction])
            yield line(label, change.message, indent=_LABEL_WIDTH)
            if details := "; ".join(filter(None, (self._place(change), *_details(change)))):
                yield line(margin, (details, "dim"), indent=_LABEL_WIDTH)
        yield line((self._totals(), "bold"))

    def markdown(self) -> str:
        rows = ["## Codex configuration", "", self._totals()]
        for direction, group in groupby(self.changes, key=lambda change: change.direction):
            changes = list(group)
            rows += ["", f"### {direction.capitalize()}", ""]
            for change in changes[:_MOST_IN_MARKDOWN]:
                place = f" ({_code_span(where)})" if (where := self._place(change)) else ""
                rows.append(f"- {_literal(change.message)}{place}")
                rows += [f"  - {_literal(detail)}" for detail in _details(change)]
            if left := len(changes[_MOST_IN_MARKDOWN:]):
                rows.append(f"- and {left:,} more")
        return "\n".join(rows) + "\n"

    def _place(self, change: Change) -> str:
        return origin_text(change.place, self._cwd, self._user_home) if change.place else ""

    def _totals(self) -> str:
        counts = Counter(change.direction for change in self.changes)
        totals = ", ".join(f"{counts[direction]:,} {direction}" for direction in DIRECTIONS if counts[direction])
        return f"Changes in effect: {totals}." if totals else "No change in effect."


def _redacted(change: Change) -> Change:
    if not is_quotable(change.place):
        return Change(change.direction, "a file outside the project, which is not quoted, has changed", change.place)
    return change._replace(witness=change.witness and redact_command(change.witness))


def _details(change: Change) -> list[str]:
    is_named = not change.witness or " ".join(change.witness) in change.message
    return [*change.notes, *([] if is_named else [f"for example `{shlex.join(change.witness or ())}`"])]


def _literal(message: str) -> str:
    """Quoted text stays code. A backtick within it would move the quotes, so the rest is escaped too."""
    parts = " ".join(message.split()).split("`")
    if len(parts) % 2 == 0:
        return _code_span("`".join(parts))
    return "".join(_code_span(part) if index % 2 else _escaped(part) for index, part in enumerate(parts))


def _escaped(text: str) -> str:
    return re.sub(r"([\\*_\[\]<>&!#|~@$]|:(?=//)|(?<=www)\.)", r"\\\1", text)


def _code_span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"
