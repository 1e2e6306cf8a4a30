"""What stops Codex from starting, apart from its settings' types: a model catalogue, environments, key bindings."""

from collections.abc import Iterator

from codexlint.checks.support.findings import refusal, related
from codexlint.checks.support.mismatches import complaint
from codexlint.checks.support.violations import refusal_for
from codexlint.codex.config.environments import environment_violations, environments_file
from codexlint.codex.config.key_bindings import clashes
from codexlint.codex.config.model_catalogue import model_catalogue
from codexlint.codex.config.schema import Schema, mismatches
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.registry import check
from codexlint.syntax.tree import Node
from codexlint.wording import code, listing


@check("invalid-model-catalog", "error")
def invalid_model_catalog(setup: Setup) -> Iterator[Finding]:
    catalogue = model_catalogue(setup)
    if catalogue is None or catalogue.errors or not catalogue.root.array_at("models"):
        return  # missing-file says so, at the setting
    schema = setup.release.other_files.root.keys["model_catalog"]
    for finding in _catalogue_faults(catalogue.root, schema):
        yield finding._replace(
            schema_dependent=True, cause="Codex cannot read this model catalogue, and will not start"
        )


@check("invalid-environment", "error")
def invalid_environment(setup: Setup) -> Iterator[Finding]:
    file = environments_file(setup)
    for found in environment_violations(file.root) if file else ():
        if not (found.is_absence and file and file.is_refused):
            yield refusal_for(found, "environments", setup)


@check("key-binding-clash", "error")
def key_binding_clash(setup: Setup) -> Iterator[Finding]:
    keymap = setup.config.get("tui", "keymap")
    for clash in clashes(keymap, setup.release) if keymap else ():
        is_fixed = clash.holder.startswith("fixed.")
        holder = "is reserved" if is_fixed else f"is already bound to {code(clash.holder)}"
        message = f"{code(clash.binding.value)} {holder}, so the interactive CLI will not start"
        advice = "choose another key" if is_fixed else "choose another key, or bind that action elsewhere or to `[]`"
        other = related(clash.holder_binding, "bound here")
        yield Finding(clash.binding.span, "error", "fatal", message, advice, related=other, schema_dependent=True)


def _catalogue_faults(root: Node, schema: Schema) -> Iterator[Finding]:
    missing: dict[Node, list[str]] = {}
    for found in mismatches(root, schema):
        if found.kind == "missing":
            missing.setdefault(found.node, []).append(str(found.path[-1]))
        elif found.kind != "unknown":
            yield refusal("config", found.node.span, *complaint(found, schema))
    for model in root.array_at("models"):
        texts = (model.value_at("base_instructions"), model.value_at("model_messages", "instructions_template"))
        if model.type == "table" and texts == (None, None) and "base_instructions" not in missing.get(model, ()):
            missing.setdefault(model, []).append("base_instructions")
    for table, names in missing.items():
        advice = "start from an entry of `codex debug models`"
        yield refusal("config", (table.get("slug") or table).place, f"this lacks {listing(map(code, names))}", advice)
