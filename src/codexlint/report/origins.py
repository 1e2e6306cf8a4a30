"""Where a value was written. Codex's defaults and its command line have no file, and a whole file has no line."""

from codexlint.report.places import friendly
from codexlint.syntax.source import Span


def origin_json(place: Span | None) -> dict[str, object]:
    if place is None or not place.source.is_file:
        return {"path": None, "line": None}
    return {"path": place.path, "line": place.line if place.source.text else None}


def origin_text(place: Span | None, cwd: str, user_home: str) -> str:
    if place is None:
        return "Codex's default"
    if not place.source.is_file:
        return "Codex's command line"
    return friendly(place.path, cwd, user_home) + (f":{place.line}" if place.source.text else "")
