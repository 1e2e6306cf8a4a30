"""Models, efforts and service tiers, against the catalogue that ships with Codex. An account may have another."""

from collections.abc import Collection, Iterator

from codexlint.checks.support.findings import related
from codexlint.codex.agents import roster
from codexlint.codex.config.config_file import ConfigFile
from codexlint.codex.config.features import flag
from codexlint.codex.config.model_catalogue import catalogue_setting, model_catalogue
from codexlint.codex.config.posture import posture
from codexlint.codex.config.providers import provider_choice
from codexlint.codex.setup import Setup
from codexlint.finding import Finding, Severity
from codexlint.fixes import builders
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.tree import Node
from codexlint.wording import code, one_of

_CAVEAT = ("this goes by the models that ship with Codex; your account may have others",)
_CLAUDE_MODELS = ("inherit", "sonnet", "opus", "haiku")
_COMMON_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent")


@check("model-mismatch", "note", has_fix=True)
def model_mismatch(setup: Setup) -> Iterator[Finding]:
    config = setup.config
    for key in ("model_reasoning_effort", "plan_mode_reasoning_effort"):
        yield from _unknown_effort(config.get(key))
    yield from _not_in_own_catalogue(setup)
    if (limit := config.get("model_auto_compact_token_limit")) and limit.value == 0 and limit.value is not False:
        message = "0 does not turn compaction off: Codex compacts the conversation before every turn"
        yield Finding(limit.span, "warning", "advice", message, "give a number of tokens, or delete the line")
    if catalogue_setting(setup) or ((provider := provider_choice(setup)) and provider.value != "openai"):
        return
    yield from _service_tier(setup)
    yield from _context_window(setup)
    yield from _spawn_defaults(setup)
    unknown: dict[str, list[ConfigFile]] = {}
    files = {agent.file.path: agent.file for agent in roster(setup).offered.values() if agent.file}
    for file in files.values():
        model = file.root.get("model")
        if model is None or model.string is None or setup.release.model(model.value):
            yield from _agent_effort(file, setup)
        elif setup.in_scope(file.path) and not file.root.get("model_provider"):
            unknown.setdefault(model.string, []).append(file)
    for name, naming in unknown.items():
        yield from _unknown_model(name, naming, setup)


def _not_in_own_catalogue(setup: Setup) -> Iterator[Finding]:
    catalogue, model = model_catalogue(setup), posture(setup).model
    entries = catalogue.root.array_at("models") if catalogue and not catalogue.errors else []
    slugs = [slug.string for entry in entries if (slug := entry.get("slug")) and slug.string]
    if (
        slugs
        and model.node
        and not any(name.startswith(tuple(slugs)) for name in (model.value, model.value.partition("/")[2]))
    ):
        message = f"{code(model.value)} is not in the `model_catalog_json` file, so Codex warns and guesses its limits"
        yield Finding(model.node.span, "warning", "advice", message, _suggestion(model.value, slugs))


def _unknown_effort(effort: Node | None) -> Iterator[Finding]:
    if effort and effort.string and effort.string not in _COMMON_EFFORTS:
        message = f"no model that ships with Codex has an effort {code(effort.string)}"
        yield Finding(effort.span, "note", "advice", message, _suggestion(effort.string, _COMMON_EFFORTS))


def _service_tier(setup: Setup) -> Iterator[Finding]:
    tier, name = setup.config.get("service_tier"), _session_model(setup)
    model = setup.release.model(name)
    if tier is None or not tier.string or model is None or not flag(setup, "fast_mode").is_on:
        return
    if tier.string not in (*model.tiers, "flex"):
        message = f"{code(name)} has no tier {code(tier.string)}, so Codex leaves it out of requests"
        yield Finding(tier.span, "note", "advice", message, f"use {one_of(model.tiers)}", _CAVEAT)


def _context_window(setup: Setup) -> Iterator[Finding]:
    window, name = setup.config.get("model_context_window"), _session_model(setup)
    model = setup.release.model(name)
    if window and model and isinstance(window.value, int) and window.value > model.max_context:
        message = f"Codex silently cuts this to {model.max_context:,}, the largest context window of {code(name)}"
        yield Finding(window.span, "note", "advice", message, "lower it, or delete the line", _CAVEAT)


def _spawn_defaults(setup: Setup) -> Iterator[Finding]:
    model, effort = _spawn_default("model", setup), _spawn_default("reasoning_effort", setup)
    known = setup.release.table.models
    if model and model.value not in known:
        message = f"Codex knows no model {code(model.value)}, so every spawn fails"
        # A project that runs on this model too counts on a catalogue in a home that was not read.
        may_be_known = not setup.invocation.codex_home and model.value == _session_model(setup)
        severity: Severity = "note" if may_be_known else "warning"
        yield Finding(model.span, severity, "advice", message, _suggestion(model.value, known), _CAVEAT)
    elif effort:
        name = model.value if model else _session_model(setup)
        yield from _unsupported_effort(name, effort, effort, "every spawn that uses this default fails", setup)


def _spawn_default(what: str, setup: Setup) -> Node | None:
    key = f"default_subagent_{what}"
    node = setup.config.get("agents", key)
    is_valid = node and node.string is not None and key in setup.release.table.root.keys["agents"].keys
    return node if is_valid else None


def _session_model(setup: Setup) -> str:
    """Empty if the user's config would decide, and there is no home to read it from."""
    model = posture(setup).model
    return model.value if model.node or setup.invocation.codex_home else ""


def _unknown_model(name: str, files: list[ConfigFile], setup: Setup) -> Iterator[Finding]:
    places = [file.root.table["model"] for file in files]
    message = f"Codex {setup.release.version} knows no model {code(name)}, and sends the name as it is"
    if name in _CLAUDE_MODELS:
        advice = "delete the line to use the parent's model"
        cause = "these agents name another tool's models, which Codex sends as they are"
        for file, node in zip(files, places, strict=True):
            fix = builders.remove(file, ("model",))
            yield Finding(node.span, "warning", "advice", message, advice, fix=fix, cause=cause)
    else:
        also = (f"{len(places)} agents name it",) if len(places) > 1 else ()
        yield Finding(places[0].span, "note", "advice", message, "check that the model still exists", also + _CAVEAT)


def _agent_effort(file: ConfigFile, setup: Setup) -> Iterator[Finding]:
    """The file beats the `[agents]` defaults, which beat the parent. A default model brings its own effort."""
    model, effort = file.root.get("model"), file.root.get("model_reasoning_effort")
    default_model = _spawn_default("model", setup)
    parents_effort = None if default_model else setup.config.get("model_reasoning_effort")
    in_force = effort or _spawn_default("reasoning_effort", setup) or parents_effort
    named, place = model or default_model, effort or model
    if place is None or in_force is None:
        return
    name = str(named.value) if named else _session_model(setup)
    failure = list(_unsupported_effort(name, in_force, place, "spawning this agent fails", setup))
    for finding in failure:
        yield finding._replace(
            fix=builders.set_value(file, ("model_reasoning_effort",), _nearest_effort(in_force.value, name, setup))
        )
    if not failure:
        yield from _unknown_effort(effort)


def _nearest_effort(effort: str, name: str, setup: Setup) -> str:
    ranks = {known: rank for rank, known in enumerate(_COMMON_EFFORTS)}
    model, wanted = setup.release.model(name), ranks.get(effort.lower(), ranks["medium"])
    return min(
        model.efforts if model else (), key=lambda offered: abs(ranks.get(offered, 0) - wanted), default="medium"
    )


def _unsupported_effort(name: str, effort: Node, place: Node, cost: str, setup: Setup) -> Iterator[Finding]:
    model = setup.release.model(name)
    if model and effort.string and effort.string not in model.efforts and setup.release.has("agent_effort_checked"):
        message = f"{code(name)} has no effort {code(effort.string)}, so {cost}"
        inherited = () if effort is place else related(effort, "the effort that it inherits")
        yield Finding(place.span, "warning", "advice", message, f"use {one_of(model.efforts)}", _CAVEAT, inherited)


def _suggestion(word: str, known: Collection[str]) -> str:
    guess = nearest(word, known)
    return f"did you mean {code(guess.word)}?" if guess else f"use {one_of(known)}"
