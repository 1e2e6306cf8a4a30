"""The model provider in force."""

from codexlint.codex.config.constraints import built_in_providers
from codexlint.codex.config.requirements import requirements
from codexlint.codex.setup import Setup
from codexlint.syntax.tree import Node


def provider_choice(setup: Setup) -> Node | None:
    """The `model_provider` in force. The requirements' beats the user's."""
    chosen = requirements(setup).root.get("model_provider") or setup.config.get("model_provider")
    return chosen if chosen and chosen.string is not None else None


def defined_providers(setup: Setup) -> list[str]:
    return [*built_in_providers(setup.release), *_tables(setup)]


def active_provider(setup: Setup) -> Node | None:
    """Its table, unless it is built in."""
    chosen = provider_choice(setup)
    return (
        _tables(setup).get(chosen.value) if chosen and chosen.value not in built_in_providers(setup.release) else None
    )


def _tables(setup: Setup) -> dict[str, Node]:
    return setup.config.table_at("model_providers") | requirements(setup).root.table_at("model_providers")
