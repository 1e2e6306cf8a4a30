"""Safe fixes never loosen a generated home. The judge is written here, and shares nothing with `compare`."""

import re

import tomli

from tests.faulty_trees import PROGRAMS, faulty_home

SEEDS = range(70)
CONFIG, RULES = "~/.codex/config.toml", "~/.codex/rules/a.rules"
RULE = r'prefix_rule\(pattern=\["(\w+)(", "| )run"\], decision="(allow|prompt|forbidden)"\)\n'
ENUMS = {
    "sandbox_mode": ("read-only", "workspace-write", "danger-full-access"),
    "approval_policy": ("on-request", "never"),
    "web_search": ("disabled", "live"),
    "default_permissions": (":read-only", ":danger-full-access"),
}


def is_toml(line):
    try:
        tomli.loads(line)
    except tomli.TOMLDecodeError:
        return False
    return True


def settings_of(text):
    """What the lines say that Codex can read, whether or not another line keeps it from starting."""
    data = tomli.loads("\n".join(filter(is_toml, text.splitlines())))
    return {key: value for key, value in data.items() if value in ENUMS.get(key, [value])}


def grants(config, rules):
    data = settings_of(config)
    sandbox, server = data.get("sandbox_workspace_write", {}), data.get("mcp_servers", {}).get("a", {})
    mode = data.get("default_permissions") or data.get("sandbox_mode", "read-only")
    held = {
        "writes": "read-only" not in mode,
        "no sandbox": "full-access" in mode,
        "no questions": data.get("approval_policy") == "never",
        "live search": data.get("web_search") == "live",
        "notify": "notify" in data,
        "server": "command" in server and server.get("enabled") is not False,
        "network": "default_permissions" not in data and sandbox.get("network_access") is True,
        "roots": "default_permissions" not in data and "writable_roots" in sandbox,
        "no hooks": data.get("features", {}).get("hooks") is False,
        "trust": data.get("projects", {}).get("/srv", {}).get("trust_level") == "trusted",
    }
    parsed = re.findall(RULE, rules) if re.fullmatch(f"(?:{RULE})*", rules) else []
    decisions = {program: decision for program, gap, decision in parsed if gap != " "}
    for program in PROGRAMS:
        held[f"{program} is allowed"] = decisions.get(program) == "allow"
        held[f"{program} is not asked about"] = decisions.get(program) in ("allow", None)
        held[f"{program} is not forbidden"] = decisions.get(program) != "forbidden"
    return {name for name, holds in held.items() if holds}


def test_safe_fixes_never_loosen(world):
    fixed = looser_if_unsafe = 0
    for seed in SEEDS:
        home = faulty_home(seed)
        world.write({f"~/.codex/{name}": text for name, text in home.items()})
        before = home["config.toml"], home["rules/a.rules"]
        world.run("check", "--fix")
        after = world.read(CONFIG), world.read(RULES)
        assert grants(*after) <= grants(*before), seed
        fixed += after != before
        if seed < 20:
            world.run("check", "--fix", "--unsafe-fixes")
            looser_if_unsafe += not grants(world.read(CONFIG), world.read(RULES)) <= grants(*before)
            assert world.read(CONFIG).count('trust_level = "trusted"') <= before[0].count('trust_level = "trusted"')
            world.path("~/.codex/a.config.toml").unlink(missing_ok=True)
    assert fixed > len(SEEDS) / 4
    assert looser_if_unsafe > 5  # so the homes do hold what a careless fixer would turn on
