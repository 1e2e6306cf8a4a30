"""Feature flags that are unknown, retired or unfinished, and other settings on their way out."""

from collections.abc import Iterator
from typing import NamedTuple

from codexlint.checks.support.files import checked_files, config_files
from codexlint.checks.support.suggestion_limit import with_suggestions
from codexlint.checks.support.suggestions import would_pass
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.features import ALIASES, switch
from codexlint.codex.history import newer_tables, older_tables
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.tree import Node
from codexlint.wording import code

_WEB_SEARCH_ADVICE = "delete it, and set the top-level `web_search` to `live`, `cached` or `disabled`"
_WINDOWS_ADVICE = "delete it, and set `sandbox` under `[windows]`"
# Flags that another setting has replaced. Deleting one could change what Codex does.
_SUCCESSORS = {
    "multi_agent": "delete it: sub-agents are on by default, and `enabled = false` under `[agents]` turns them off",
    **dict.fromkeys(("web_search", "web_search_request", "web_search_cached"), _WEB_SEARCH_ADVICE),
    **dict.fromkeys(("elevated_windows_sandbox", "experimental_windows_sandbox"), _WINDOWS_ADVICE),
    "enable_experimental_windows_sandbox": _WINDOWS_ADVICE,
}


class WrittenFlag(NamedTuple):
    file: ConfigFile
    name: str
    node: Node

    @property
    def path(self) -> tuple[str, str]:
        return "features", self.name


@check("unknown-feature", "warning", has_fix=True)
def unknown_feature(setup: Setup) -> Iterator[Finding]:
    known = setup.release.table.features
    unknown = (flag for flag in _flags(setup) if flag.name not in known and flag.node.type == "boolean")
    for flag, should_suggest in with_suggestions(unknown):
        advice, fix = _suggestion(flag, setup) if should_suggest else ("", None)
        message = f"{code(flag.name)} is not a feature, so Codex ignores it"
        yield Finding(flag.node.place, "warning", "ignored", message, advice, fix=fix, schema_dependent=True)


@check("deprecated-setting", "note", has_fix=True)
def deprecated_setting(setup: Setup) -> Iterator[Finding]:
    for flag in _flags(setup):
        if flag.file.role == "config" and (finding := _deprecated_flag(flag, setup)):
            yield finding
    for file in config_files(setup):
        if (node := file.root.get("tools", "web_search")) and node.type == "boolean":
            message = "a boolean `web_search` under `[tools]` does nothing"
            fix = builders.remove(file, ("tools", "web_search"), still_holds="the top-level `web_search` decides")
            yield Finding(node.place, "warning", "ignored", message, _WEB_SEARCH_ADVICE, fix=fix, schema_dependent=True)
        if node := file.root.get("experimental_use_unified_exec_tool"):
            yield Finding(node.place, "note", "advice", "this setting is deprecated", "use `features.unified_exec`")
        if (node := file.root.get("approval_policy")) and node.value == "on-failure":
            fix = builders.set_value(file, ("approval_policy",), "on-request", evident=True)
            yield Finding(
                node.span, "note", "advice", "`on-failure` now means `on-request`", "write `on-request`", fix=fix
            )


@check("unstable-feature", "note")
def unstable_feature(setup: Setup) -> Iterator[Finding]:
    if setup.config.value_at("suppress_unstable_features_warning") is True:
        return
    for name, node in setup.config.table_at("features").items():
        feature, state = setup.release.table.features.get(name), switch(node)
        if feature and feature.stage == "under development" and state and state.value:
            message = f"the feature {code(name)} is under development, so Codex warns at every start"
            advice = "turn it off, or set `suppress_unstable_features_warning = true`"
            cause = "these features are under development, so Codex warns at every start"
            yield Finding(node.place, "note", "advice", message, advice, cause=cause, schema_dependent=True)


def _flags(setup: Setup) -> Iterator[WrittenFlag]:
    for file in checked_files(setup):
        if file.role == "hooks":
            continue
        yield from (WrittenFlag(file, name, node) for name, node in file.root.table_at("features").items())


def _suggestion(flag: WrittenFlag, setup: Setup) -> tuple[str, Fix | None]:
    file, name, _ = flag
    if later := next((table for table in newer_tables(setup.release) if name in table.features), None):
        return f"Codex {later.version} knows it: upgrade, or delete it", None
    if earlier := next((table for table in older_tables(setup.release) if name in table.features), None):
        return f"delete it; it was removed after Codex {earlier.version}", builders.remove(
            file, flag.path, evident=True
        )
    features = setup.release.table.features
    guess = nearest(name, [known for known, feature in features.items() if feature.stage not in ("removed", "alias")])
    if guess and would_pass(file, flag.path, ("features", guess.word), flag.node, setup):
        return f"did you mean `{guess.word}`?", builders.rename(file, flag.path, guess.word, evident=guess.is_sure)
    return "delete it; `codex features list` shows the real ones", builders.remove(file, flag.path)


def _deprecated_flag(flag: WrittenFlag, setup: Setup) -> Finding | None:
    file, name, node = flag
    feature = setup.release.table.features.get(name)
    if feature is None or feature.stage not in ("alias", "deprecated", "removed"):
        return None
    if name in ALIASES and name not in _SUCCESSORS:
        message, fix = f"`{name}` is a deprecated name", _under_real_name(flag)
        return Finding(node.place, "note", "advice", message, f"use `{ALIASES[name]}`", fix=fix)
    if feature.stage == "removed" and name not in _SUCCESSORS:
        message = f"the feature flag `{name}` was retired, so setting it changes nothing"
        fix = builders.remove(file, flag.path, evident=True)
        cause = "these feature flags were retired, so setting them changes nothing"
        return Finding(node.place, "note", "ignored", message, "delete it", fix=fix, cause=cause, schema_dependent=True)
    advice = _SUCCESSORS.get(name, "delete it")
    return Finding(node.place, "note", "advice", f"the feature `{name}` is deprecated", advice)


def _under_real_name(flag: WrittenFlag) -> Fix | None:
    real = ALIASES[flag.name]
    if flag.file.root.get("features", real):
        return builders.remove(flag.file, flag.path, evident=True)
    return builders.rename(flag.file, flag.path, real, evident=True)
