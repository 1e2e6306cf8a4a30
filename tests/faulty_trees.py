"""Seeded homes in which harmless and dangerous settings, hooks and rules are each written with some slip."""

import json
import random

SETTINGS = {
    "model": ['"gpt-5.5"'],
    "model_verbosity": ['"low"', '"high"'],
    "hide_agent_reasoning": ["true", "false"],
    "model_context_window": ["100000"],
    "sandbox_mode": ['"read-only"', '"workspace-write"', '"danger-full-access"'],
    "default_permissions": ['":read-only"', '":danger-full-access"'],
    "approval_policy": ['"on-request"', '"never"'],
    "web_search": ['"disabled"', '"live"'],
    "notify": ['["a"]'],
    "model_provider": ['"openai"', '"nowhere"'],
    "model_instructions_file": ['"gone.md"'],
    "disable_response_storage": ["true"],
}
TABLES = {
    "mcp_servers.a": {"command": ['"a"'], "enabled": ["true", "false"]},
    "sandbox_workspace_write": {"network_access": ["true", "false"], "writable_roots": ['["/srv"]']},
    "features": {"hooks": ["true", "false"]},
    'projects."/srv"': {"trust_level": ['"trusted"']},
    "profiles.a": {"model_verbosity": ['"low"']},
    "tui": {"animations": ["false"]},
}
PROGRAMS = ("alpha", "beta", "gamma")


def faulty_home(seed):
    """The files of a Codex home, by name."""
    rng = random.Random(seed)
    return {"config.toml": _config(rng), "rules/a.rules": "".join(_rule(rng, name) for name in PROGRAMS)}


def _config(rng):
    top = [_statement(rng, key, SETTINGS[key]) for key in rng.sample(sorted(SETTINGS), 3)]
    sections = []
    for name in rng.sample(sorted(TABLES), rng.randrange(3)):
        header = name.replace("_", "-").replace("projects", "project") if rng.random() < 0.25 else name
        sections += [f"[{header}]\n", *(_statement(rng, key, values) for key, values in TABLES[name].items())]
    swallowed = [top.pop()] if rng.random() < 0.5 else []
    return "".join([*top, *sections, *swallowed])


def _statement(rng, key, values):
    value, slip = rng.choice(values), rng.randrange(14)
    if slip < 3:
        key = key.replace("_", "-") if "_" in key else key[:-2] + key[-1] + key[-2]
    elif slip == 3:
        value = value.strip('"') if value[0] == '"' else value.capitalize()
    elif slip == 4:
        value = value.upper() if value[0] == '"' else json.dumps(value)
    return f"{key} = {value}\n"


def _rule(rng, program):
    decision, slip = rng.choice(["allow", "prompt", "forbidden"]), rng.randrange(10)
    pattern = [f"{program} run"] if slip < 2 else [program, "run"]
    word = {"prompt": "ask", "forbidden": "deny"}.get(decision, decision) if slip == 2 else decision
    return f'prefix_rule(pattern={json.dumps(pattern)}{"," * (slip != 3)} decision="{word}")\n'
