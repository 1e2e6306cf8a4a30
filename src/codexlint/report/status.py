"""`codexlint status`, on one screen or as JSON."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from codexlint.analysis.snapshot.model import InForce
from codexlint.codex.platform import Platform
from codexlint.codex.rules.rule import STRICTNESS
from codexlint.engine.status import UNKNOWN, HookRow, Status
from codexlint.redaction import redact_from, redact_span
from codexlint.report.folding import count_causes
from codexlint.report.layout import Line, Piece, line
from codexlint.report.model import MANAGED_PREFERENCES
from codexlint.report.origins import origin_json, origin_text
from codexlint.report.places import friendly
from codexlint.syntax.source import Span
from codexlint.wording import command, counted, listing

_LIMITS = (
    "Prefix rules never stop a flag that comes last (rm x -r), an option's value before the subcommand "
    "(git -C x push), a wrapper (xargs rm), or any script with a redirection or a variable. A hook can."
)
_LEVEL_COLOURS = {"forbidden": "green", "asked": "cyan", "partly": "yellow", "open": "red", "allowed": "magenta"}
_VERDICTS = {
    True: ("will start", "bold green"),
    False: ("will not start", "bold red"),
    None: ("may not start: that is unknown", "bold yellow"),
}
WIDTH = 80
_LABEL_WIDTH = 11
_VALUE_WIDTH = 19
_COMMAND_WIDTH = 38
_MOST_ROWS = 8

_Row = list[str | Piece]


def status_json(status: Status) -> dict[str, object]:
    snapshot = status.snapshot
    return {
        "codex_version": snapshot.version,
        "starts": status.starts,
        "unknown": [{"reason": reason, **origin_json(place)} for reason, place in snapshot.unknown],
        "layers": [layer._asdict() for layer in status.layers],
        "settings": {name: {"value": value, **origin_json(place)} for name, (value, place) in status.settings.items()},
        "servers": [_named(name, one.place) for name, one in snapshot.servers.items()],
        "plugins": [_named(name, place, version=version) for name, (version, place) in snapshot.plugins.items()],
        "skills": [_named(name, place, offered=offered) for name, (offered, place) in snapshot.skills.items()],
        "agents": [
            _named(one.name, one.place, model=one.model, sandbox=one.sandbox, spawns=one.can_spawn)
            for one in status.agents
        ],
        "hooks": [
            {"key": one.key, "hash": one.hash, "trust": one.trust, "enabled": one.enabled} for one, _, _ in status.hooks
        ],
        "rules": len(snapshot.rules.all),
        "families": {family_id: level for (family_id, _), level in status.families.items()},
        "project_runs": [{"what": what, **origin_json(place)} for what, place in status.programs],
        "changed_since_start": status.changed,
    }


def _named(name: str, place: Span | None, **fields: object) -> dict[str, object]:
    return {"name": redact_from(place, name), **fields, **origin_json(place)}


class StatusScreen:
    def __init__(self, status: Status, cwd: str, columns: int) -> None:
        self._status = status
        self._snapshot = status.snapshot
        self._cwd = cwd
        self._columns = columns

    def lines(self) -> Iterator[Line]:
        status, snapshot, settings = self._status, self._snapshot, self._status.settings
        yield line((f"Codex {snapshot.version} ", "bold"), _VERDICTS[status.starts])
        yield from _section("Cause", ([f"{self._at(place)}: {reason}"] for reason, place in snapshot.refusals))
        yield from _section("Not read", ([f"{self._at(place)}: {reason}"] for reason, place in snapshot.unknown))
        yield line()
        yield from _section("Layers", list(self._layers()) or [["none"]])
        yield from _section("Sandbox", [self._setting(settings["sandbox"])])
        yield from _section("Approvals", [self._setting(settings["approval"])])
        if settings["reviewer"].place:
            yield from _section("Reviewer", [self._setting(settings["reviewer"])])
        yield from _section("Model", [self._setting(settings["model"])])
        for label, found in (("Servers", snapshot.servers), ("Plugins", snapshot.plugins), ("Skills", snapshot.skills)):
            names = [redact_from(one.place, name) for name, one in found.items()]
            yield from _section(label, [[listing(names)]] if names else [])
        yield from _section("Agents", self._agents())
        yield from _section("Hooks", self._hooks())
        yield from _section("Project", ([f"{what} ", (self._at(place), "dim")] for what, place in status.programs))
        yield from _section("Rules", [self._rules()])
        yield line()
        yield from self._families()
        if bypass := status.bypass:
            allow = f"The allow for {command(bypass.prefix)} at {self._at(bypass.rule.call)}"
            yield line((f"{allow} gets past the other rules, as in {command(bypass.witness)}.", "magenta"), indent=0)
        yield line()
        yield line((_LIMITS, "dim"), indent=0)
        yield from self._closing()

    def _at(self, place: Span | None) -> str:
        return origin_text(place, self._cwd, self._snapshot.user_home)

    def _path(self, path: str) -> str:
        return friendly(path, self._cwd, self._snapshot.user_home)

    def _layers(self) -> Iterator[_Row]:
        for kind, path, off in self._status.layers:
            yield [f"{kind:8} {self._path(path)}", (f"  off: {off}" if off else "", "red")]

    def _setting(self, setting: InForce) -> _Row:
        if setting.value == UNKNOWN:
            return [(UNKNOWN, "yellow")]
        style = "red" if setting.value == "danger-full-access" else ""
        return [(f"{setting.value:{_VALUE_WIDTH}} ", style), (self._at(setting.place), "dim")]

    def _agents(self) -> Iterator[_Row]:
        agents = self._status.agents
        width = min(max((len(agent.name) for agent in agents), default=0), _VALUE_WIDTH)
        for agent in agents:
            row: _Row = [f"{agent.name:{width}} {agent.model}, {agent.sandbox}"]
            if agent.asked_for:
                row.append((f" (not {agent.asked_for})", "red"))
            if not agent.can_spawn:
                row.append((" cannot spawn: its file is a link", "red"))
            yield row
        if self._status.dropped_agents:
            yield [(f"{self._status.dropped_agents} dropped", "red")]

    def _hooks(self) -> Iterator[_Row]:
        if self._status.hook_loss:
            yield [(self._status.hook_loss, "red")]
        worst_first = sorted(self._status.hooks, key=lambda row: (row.listed.runs, not row.listed.hook.event.is_guard))
        yield from map(_hook, worst_first)

    def _rules(self) -> _Row:
        status, rules = self._status, self._snapshot.rules
        if rules.refused:
            return [(f"all lost: Codex refuses {self._at(rules.refused)}", "red")]
        counts = Counter(rule.decision for rule in rules.all)
        row: _Row = [", ".join(f"{counts[kind]:,} {kind}" for kind in reversed(STRICTNESS) if counts[kind]) or "none"]
        if self._snapshot.unknown:
            row.append((" (not every file could be read)", "red"))
        if status.unread_rules_files:
            row.append((f" (Codex never reads {counted(status.unread_rules_files, 'rules file')})", "red"))
        if counts["prompt"] and status.prompts_refuse:
            row.append("; with approvals off, prompts refuse")
        return row

    def _families(self) -> Iterator[Line]:
        """In two columns, where they fit. The longest titles come last, where nothing follows them."""
        cells = [
            ((f"{level:10}", _LEVEL_COLOURS.get(level, "yellow")), (f"{title:26}", ""))
            for (_, title), level in self._status.families.items()
        ]
        half = (len(cells) + 1) // 2 if self._columns >= WIDTH else len(cells)
        return (line(*left, *right) for left, right in zip_longest(cells[:half], cells[half:], fillvalue=()))

    def _closing(self) -> Iterator[Line]:
        if changed := self._status.changed:
            files = listing(map(self._path, changed))
            yield line(("Restart Codex: ", "bold yellow"), f"{files} changed after it started.", indent=2)
        elif changed is not None:
            yield line("The running Codex started after the last change to these files.")
        if counts := count_causes([finding for finding in self._status.findings if finding.severity != "note"]):
            totals = listing(counted(number, severity) for severity, number in sorted(counts.items()))
            yield line((f"This setup has {totals}", "bold"), ": run `codexlint` to see them.")
        if self._snapshot.platform is Platform.MACOS:
            yield line(MANAGED_PREFERENCES, indent=2)


def _hook(row: HookRow) -> _Row:
    listed, hook = row.listed, row.listed.hook
    shown = " ".join(redact_span(hook.place)[1:-1].replace('\\"', '"').split())
    if len(shown) > _COMMAND_WIDTH:
        shown = "..." + shown[3 - _COMMAND_WIDTH :]
    return [
        (f"{row.trust if listed.enabled else 'disabled':10}", "green" if listed.runs else "red"),
        f"{hook.event.name} {shown}",
        ("" if row.can_run else " cannot run", "red"),
    ]


def _section(label: str, rows: Iterable[_Row]) -> Iterator[Line]:
    shown = list(rows)
    if len(shown) > _MOST_ROWS:
        shown[_MOST_ROWS - 1 :] = [[f"and {len(shown) - _MOST_ROWS + 1} more: see --format json"]]
    for number, row in enumerate(shown):
        yield line((f"{'' if number else label:{_LABEL_WIDTH}}", "bold"), *row, indent=_LABEL_WIDTH + 2)
