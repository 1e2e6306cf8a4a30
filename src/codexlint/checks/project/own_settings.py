"""Mistakes in `codexlint.toml`."""

from collections.abc import Iterator

from codexlint.checks import all_checks, is_check
from codexlint.codex.config.schema import Schema, mismatches
from codexlint.codex.setup import Setup
from codexlint.finding import SEVERITIES, Finding
from codexlint.registry import CHECKS, Check, check
from codexlint.settings import EXPECTATIONS, written_settings
from codexlint.spelling import nearest
from codexlint.syntax.source import Span
from codexlint.wording import code, dotted, one_of

UNUSED_IGNORE = "unused-ignore"
INVALID_SETTINGS = "invalid-settings"
CHECKS[UNUSED_IGNORE] = Check(UNUSED_IGNORE, "note", None, None)  # known only once all other checks have run

_IDS = Schema(["array"], items=Schema(["string"]))
SCHEMA = Schema(
    ["table"],
    keys={
        "codex-version": Schema(["string"]),
        "baseline": Schema(["string"]),
        "select": _IDS,
        "ignore": _IDS,
        "ignore-paths": Schema(["table"], values=_IDS),
        "severity": Schema(["table"], values=Schema(["string"], enum=SEVERITIES)),
        "expect": Schema(["table"], values=Schema(["string"], enum=EXPECTATIONS)),
    },
)


@check(INVALID_SETTINGS, "warning")
def invalid_settings(setup: Setup) -> Iterator[Finding]:
    for settings in written_settings(setup):
        root = settings.document.root
        for error in settings.document.errors:
            yield _mistake(error.span, error.message, error.advice)
        for kind, path, node, schema in mismatches(root, SCHEMA):
            name = code(dotted(path))
            if kind == "unknown":
                yield _mistake(node.place, f"{name} is not a setting of codexlint", f"use {one_of(schema.keys)}")
            else:
                yield _mistake(node.span, f"{name} takes {one_of(schema.enum or schema.types)}")
        version = root.get("codex-version")
        if version and version.string is not None and settings.codex_version is None:
            yield _mistake(version.span, "this is not a Codex release", 'write it as "0.177"')
        for check_id, node in settings.named_checks():
            if not is_check(check_id):
                yield unknown_check(check_id, node.place)


def unknown_check(check_id: str, place: Span) -> Finding:
    guess = nearest(check_id, all_checks())
    advice = f"did you mean `{guess.word}`?" if guess else "`codexlint explain` lists the checks"
    return _mistake(place, f"there is no check {code(check_id)}", advice)


def _mistake(place: Span, message: str, advice: str = "") -> Finding:
    return Finding(place, "warning", "advice", message, advice, check=INVALID_SETTINGS)
