"""What trusting a repository grants it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from codexlint.checks.support.findings import related
from codexlint.codex.config.layers import Layer
from codexlint.codex.setup import Setup
from codexlint.finding import Finding
from codexlint.fixes import builders
from codexlint.fixes.model import Fix
from codexlint.registry import check
from codexlint.syntax.source import Span, per_source
from codexlint.syntax.tree import Document, KeyPath

if TYPE_CHECKING:
    from codexlint.analysis.compare import Change

_CAUSES = {  # by how the kind of a change ends
    "None to allow": "once the project is trusted, its allow rules run commands outside the sandbox, unasked",
    "approval_mode": "once the project is trusted, more tool calls run unasked",
}


@check("project-weakens", "error", security=8.5, has_fix=True)
def project_weakens(setup: Setup) -> Iterator[Finding]:
    for grant, layer in _grants(setup):
        if grant.is_grave or not grant.runs_code:
            finding = _finding(grant, layer, setup)
            advice = "leave this to each user's own config, or do not trust the project"
            yield finding._replace(help=advice, fix=_removal(finding.span, layer))


@check("project-runs-code", "warning", security=6.0)
def project_runs_code(setup: Setup) -> Iterator[Finding]:
    for grant, layer in _grants(setup):
        if grant.runs_code and not grant.is_grave:
            yield _finding(grant, layer, setup)._replace(help="read what it runs before you trust the project")


def _grants(setup: Setup) -> Iterator[tuple[Change, Layer]]:
    """Each with the layer that brings it."""
    layers = [layer for layer in setup.layers if layer.kind == "project"]
    if any(setup.in_scope(layer.folder) for layer in layers):
        from codexlint.analysis.grants import grants

        for grant in grants(setup):
            layer = setup.layer_of(grant.place.path) if grant.place else None
            yield grant, layer if layer and layer.kind == "project" else layers[-1]


def _finding(grant: Change, layer: Layer, setup: Setup) -> Finding:
    place, replaced = grant.place, grant.replaces
    if place is None or not setup.in_project(place.path):
        place, replaced = layer.document.source.span(), replaced or place
    # With no home in sight, there may well be a guard to lose.
    is_grave = grant.is_grave or (grant.kind == "features.hooks" and setup.invocation.codex_home is None)
    return Finding(
        place,
        "error" if grant.is_grave else "warning",
        "risk",
        f"once the project is trusted, {grant.message}",
        notes=grant.notes,
        related=related(replaced, "in place of this"),
        witness=grant.witness,
        audit=layer.is_trusted and not is_grave,
        # Other checks warn of a missing sandbox or guard, whoever's setting it is.
        explains=(place,) if grant.is_grave and not grant.witness and grant.kind != "server" else (),
        cause=next((cause for ending, cause in _CAUSES.items() if grant.kind.endswith(ending)), ""),
    )


def _removal(place: Span, layer: Layer) -> Fix | None:
    key = _keys_by_place(layer.document).get(place)
    return builders.remove(layer, key) if key else None


@per_source
def _keys_by_place(document: Document) -> dict[Span, KeyPath]:
    from codexlint.analysis.snapshot.model import written_at

    return {written_at(node): key for key, node in document.root.walk()}
