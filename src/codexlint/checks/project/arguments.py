"""Keys that Codex ignores in a file, but refuses because of its command line."""

from collections.abc import Collection, Iterator

from codexlint.checks.support.files import config_files
from codexlint.checks.support.findings import refusal
from codexlint.checks.support.suggestion_limit import with_suggestions
from codexlint.codex.config.config_file import ConfigFile, is_certain
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.spelling import nearest
from codexlint.syntax.tree import KeyPath, Node
from codexlint.wording import code, dotted

_REFUSED_IF_STRICT = ("warned", "strict-only")


@check("invalid-arguments", "error")
def invalid_arguments(setup: Setup) -> Iterator[Finding]:
    if not setup.layer("overrides") and not setup.invocation.arguments.is_strict:
        return
    for file in config_files(setup):
        for (path, node, known), should_suggest in with_suggestions(_unknown_keys(file, setup)):
            if option := _option_that_refuses(path, file, setup):
                guess = nearest(str(path[-1]), known) if should_suggest else None
                advice = f"did you mean `{guess.word}`?" if guess else "correct it, or leave it out"
                problem = f"`{option}` refuses the unknown key {code(dotted(path))}"
                finding = refusal("config", node.place, problem, advice)
                yield finding._replace(explains=(node.place,), schema_dependent=True)


def _unknown_keys(file: ConfigFile, setup: Setup) -> Iterator[tuple[KeyPath, Node, Collection[str]]]:
    features = setup.release.table.features
    for name, node in file.root.table_at("features").items():
        if name not in features and node.type == "boolean":
            yield ("features", name), node, features
    for found in file.mismatches:
        is_refused = found.schema.unknown in _REFUSED_IF_STRICT or not file.document.source.is_file
        if found.kind == "unknown" and is_certain(found) and is_refused and found.path[0] != "desktop":
            yield found.path, found.node, found.schema.keys


def _option_that_refuses(path: KeyPath, file: ConfigFile, setup: Setup) -> str | None:
    arguments = setup.invocation.arguments
    if not file.document.source.is_file:
        if path[0] == "features" and path[-1] in arguments.switched_features:
            return "--enable" if file.root.value_at(*path) else "--disable"
        if setup.release.has("unknown_override_fatal"):
            return "-c"
    # Releases that give no warning for an unknown key let some pass here too.
    is_seen = setup.release.has("unknown_key_warning") or not file.document.source.is_file
    return "--strict-config" if arguments.is_strict and is_seen else None
