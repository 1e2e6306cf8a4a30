"""Settings with their origins, as text or JSON."""

import json
from collections.abc import Iterator

from codexlint.analysis.snapshot.model import InForce
from codexlint.engine.config import Resolved, SettingReport
from codexlint.redaction import NOT_SHOWN, is_quotable, redact_value
from codexlint.report.layout import Line, line
from codexlint.report.origins import origin_json, origin_text
from codexlint.wording import dotted

_ORIGIN_COLUMN = 44
_LONGEST_VALUE = 200  # in a list of settings


def config_data(report: SettingReport) -> dict[str, object]:
    def described(setting: Resolved, one: InForce) -> dict[str, object]:
        return {"value": _value(setting, one), **origin_json(one.place)}

    settings = [
        {
            "key": _key(setting),
            **described(setting, setting.in_force),
            "overridden": [described(setting, one) for one in setting.overridden],
            "ignored": [described(setting, one) for one in setting.ignored],
        }
        for setting in report.settings
    ]
    return {"settings": settings, "caveats": report.caveats}


def config_lines(report: SettingReport, cwd: str, user_home: str) -> Iterator[Line]:
    def row(label: str, setting: Resolved, one: InForce) -> Line:
        text = json.dumps(_value(setting, one), ensure_ascii=False)
        if len(report.settings) > 1 and len(text) > _LONGEST_VALUE:
            text = f"({len(text):,} characters)"
        origin = origin_text(one.place, cwd, user_home)
        return line(f"{label} {text}".ljust(_ORIGIN_COLUMN), (f"  {origin}", "dim"))

    for setting in report.settings:
        if setting.in_force.value is None:
            yield line(f"{_key(setting)} is {'not set' if report.is_known else 'unknown'}")
        else:
            yield row(f"{_key(setting)} =", setting, setting.in_force)
        yield from (row("  overrides", setting, one) for one in setting.overridden)
        yield from (row("  Codex ignores", setting, one) for one in setting.ignored)


def _key(setting: Resolved) -> str:
    places = [one.place for one in (setting.in_force, *setting.overridden, *setting.ignored) if one.place]
    return dotted(setting.key) if not places or any(map(is_quotable, places)) else NOT_SHOWN


def _value(setting: Resolved, one: InForce) -> object:
    if one.value is None:
        return None
    return redact_value(setting.key, one.value) if is_quotable(one.place) else NOT_SHOWN
