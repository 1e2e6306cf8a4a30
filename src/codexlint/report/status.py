"""`codexlint status`, on one screen or as JSON."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from codexlint.analysis.hook_commands import resolved_commands
from codexlint.codex.agents import roster
from codexlint.codex.config.features import flag
from codexlint.codex.config.posture import posture
from codexlint.codex.hooks.declared import declared_hooks
from codexlint.codex.hooks.sources import hook_sources
from codexlint.codex.hooks.trust import ListedHook, is_trust_known
from codexlint.codex.rules.rule import STRICTNESS
from codexlint.codex.rules.ruleset import load_ruleset
from codexlint.engine.status import InForce, Status, quotable
from codexlint.masking import masked
from codexlint.report.places import friendly
from codexlint.report.terminal import Line, Piece, line
from codexlint.syntax.source import Span
from codexlint.wording import counted, listing

_LIMITS = (
    "Prefix rules never stop a flag that comes last (rm x -r), an option's value before the subcommand "
    "(git -C x push), a wrapper (xargs rm), or any script with a redirection or a variable. A hook can."
)
_LEVEL_COLOURS = {"forbidden": "green", "asked": "cyan", "partly": "yellow", "open": "red", "allowed": "magenta"}
_LABEL_WIDTH = 11
_VALUE_WIDTH = 19
_COMMAND_WIDTH = 38
_MOST_ROWS = 8

_Row = list[str | Piece]


def status_json(status: Status) -> dict[str, object]:
    def place(span: Span | None) -> dict[str, object]:
        return {"path": span.path if span else None, "line": span.line if span else None}

    return {
        "codex_version": status.setup.release.version,
        "starts": not status.fatal,
        "layers": [layer._asdict() for layer in status.layers],
        "settings": {name: {"value": value, **place(span)} for name, (value, span) in status.settings.items()},
        "agents": [
            {"name": one.name, "model": one.model, "sandbox": one.sandbox, "spawns": one.can_spawn, **place(one.place)}
            for one in status.agents
        ],
        "hooks": [
            {"key": one.key, "hash": one.hash, "trust": one.trust, "enabled": one.enabled} for one in status.hooks
        ],
        "rules": len(load_ruleset(status.setup).in_force().rules),
        "families": {found.family.id: found.level for found in status.families},
        "project_runs": [{"what": what, **place(span)} for what, span in status.programs],
        "changed_since_start": status.changed,
    }


class StatusScreen:
    def __init__(self, status: Status, cwd: str) -> None:
        self._status = status
        self._setup = status.setup
        self._cwd = cwd

    def lines(self) -> Iterator[Line]:
        status, settings = self._status, self._status.settings
        verdict = ("will not start", "bold red") if status.fatal else ("will start", "bold green")
        yield line((f"Codex {self._setup.release.version} ", "bold"), verdict)
        yield from _section("Cause", ([f"{self._at(fault.span)}: {fault.message}"] for fault in status.fatal))
        yield line()
        yield from _section("Layers", list(self._layers()) or [["none"]])
        yield from _section("Sandbox", [self._setting(settings["sandbox"])])
        yield from _section("Approvals", [self._setting(settings["approval"])])
        if settings["reviewer"].place:
            yield from _section("Reviewer", [self._setting(settings["reviewer"])])
        yield from _section("Model", [self._setting(settings["model"])])
        yield from _section("Agents", self._agents())
        yield from _section("Hooks", self._hooks())
        yield from _section(
            "Project", ([f"would start {what} ", (self._at(at), "dim")] for what, at in status.programs)
        )
        yield from _section("Rules", [self._rules()])
        yield line()
        yield from self._families()
        yield line()
        yield line((_LIMITS, "dim"), indent=0)
        yield from self._closing()

    def _at(self, span: Span) -> str:
        return f"{self._path(span.path)}:{span.line}"

    def _path(self, path: str) -> str:
        return friendly(path, self._cwd, self._setup.invocation.user_home)

    def _layers(self) -> Iterator[_Row]:
        for kind, path, off in self._status.layers:
            yield [f"{kind:9}{self._path(path)}", (f"  off: {off}" if off else "", "red")]

    def _setting(self, setting: InForce) -> _Row:
        style = "red" if setting.value == "danger-full-access" else ""
        origin = self._at(setting.place) if setting.place else "Codex's default"
        return [(f"{setting.value:{_VALUE_WIDTH}} ", style), (origin, "dim")]

    def _agents(self) -> Iterator[_Row]:
        agents, found = self._status.agents, roster(self._setup)
        width = min(max((len(agent.name) for agent in agents), default=0), _VALUE_WIDTH)
        for agent in agents:
            row: _Row = [f"{agent.name:{width}} {agent.model}, {agent.sandbox}"]
            if agent.asked_for:
                row.append((f" (not {agent.asked_for})", "red"))
            if not agent.can_spawn:
                row.append((" cannot spawn: its file is a link", "red"))
            yield row
        if dropped := sum(agent.name not in found.offered for agent in found.defined):
            yield [(f"{dropped} dropped", "red")]

    def _hooks(self) -> Iterator[_Row]:
        hooks = self._status.hooks
        if not flag(self._setup, "hooks").is_on:
            yield [("turned off", "red")]
        elif lost := len(declared_hooks(self._setup)) - len(hooks):
            yield [(f"{lost} declared, and not loaded", "red")]
        elif any(source.is_refused for source in hook_sources(self._setup)):
            yield [("Codex refuses a hooks file", "red")]
        yield from map(self._hook, sorted(hooks, key=lambda listed: (listed.runs, not listed.hook.event.is_guard)))

    def _hook(self, listed: ListedHook) -> _Row:
        hook, setup = listed.hook, self._setup
        trust = listed.trust if is_trust_known(hook, setup) else "unknown"
        command = quotable(" ".join(masked(hook.place)[1:-1].replace('\\"', '"').split()), hook.place, setup)
        if len(command) > _COMMAND_WIDTH:
            command = "..." + command[3 - _COMMAND_WIDTH :]
        return [
            (f"{trust if listed.enabled else 'disabled':10}", "green" if listed.runs else "red"),
            f"{hook.event.name} {command}",
            (" cannot run" if resolved_commands(setup)[hook.key].is_broken else "", "red"),
        ]

    def _rules(self) -> _Row:
        rules = load_ruleset(self._setup)
        if rules.refused:
            return [(f"all lost: Codex refuses {self._at(rules.refused[0].errors[0].span)}", "red")]
        counts = Counter(rule.decision for rule in rules.rules)
        row: _Row = [", ".join(f"{counts[kind]:,} {kind}" for kind in reversed(STRICTNESS) if counts[kind]) or "none"]
        if any(file.errors for file in rules.files):
            row.append((" (not every file could be read)", "red"))
        unread = sum(one.check == "unread-file" and one.span.path.endswith(".rules") for one in self._status.findings)
        if unread:
            row.append((f" (Codex never reads {counted(unread, 'rules file')})", "red"))
        if counts["prompt"] and not posture(self._setup).asks("rules"):
            row.append("; with approvals off, prompts refuse")
        return row

    def _families(self) -> Iterator[Line]:
        """In two columns. The longest titles come last, where nothing follows them."""
        cells = [
            ((f"{found.level:10}", _LEVEL_COLOURS[found.level]), (f"{found.family.title:26}", ""))
            for found in self._status.families
        ]
        half = (len(cells) + 1) // 2
        return (line(*left, *right) for left, right in zip_longest(cells[:half], cells[half:], fillvalue=()))

    def _closing(self) -> Iterator[Line]:
        if changed := self._status.changed:
            files = listing(map(self._path, changed))
            yield line(("Restart Codex: ", "bold yellow"), f"{files} changed after it started.", indent=2)
        elif changed is not None:
            yield line("The running Codex started after the last change to these files.")
        counts = Counter(finding.severity for finding in self._status.findings if finding.severity != "note")
        if counts:
            totals = listing(counted(number, severity) for severity, number in sorted(counts.items()))
            yield line((f"This setup has {totals}", "bold"), ": run `codexlint` to see them.")


def _section(label: str, rows: Iterable[_Row]) -> Iterator[Line]:
    shown = list(rows)
    if len(shown) > _MOST_ROWS:
        shown[_MOST_ROWS - 1 :] = [[f"and {len(shown) - _MOST_ROWS + 1} more: see --format json"]]
    for number, row in enumerate(shown):
        yield line((f"{'' if number else label:{_LABEL_WIDTH}}", "bold"), *row, indent=_LABEL_WIDTH + 2)
