"""The models that a release bundles."""

import json
from typing import Any

from tests.real.driver import AppServer, Codex

UNADVERTISED_TIERS = {"default", "flex"}


def default_model(codex: Codex) -> str:
    with codex.app_server(codex.tree()) as server:
        return str(server.call("thread/start", ephemeral=True)["result"]["model"])


def models(codex: Codex) -> dict[str, dict[str, Any]]:
    catalogue = json.loads(codex.run(codex.tree(), "debug", "models").stdout)["models"]
    tiers = UNADVERTISED_TIERS.union(
        *(model["additional_speed_tiers"] for model in catalogue),
        (tier["id"] for model in catalogue for tier in model["service_tiers"]),
    )
    with codex.app_server(codex.tree()) as server:
        return {
            model["slug"]: {
                "efforts": [level["effort"] for level in model["supported_reasoning_levels"]],
                "tiers": [tier for tier in sorted(tiers) if _keeps_tier(server, model["slug"], tier)],
                "backend": model.get("multi_agent_version") or "v1",
                "max_context": model["max_context_window"],
            }
            for model in catalogue
        }


def _keeps_tier(server: AppServer, model: str, tier: str) -> bool:
    (server.tree / "home/config.toml").write_text(f'model = "{model}"\nservice_tier = "{tier}"', encoding="utf-8")
    return server.call("thread/start", ephemeral=True)["result"]["serviceTier"] is not None
