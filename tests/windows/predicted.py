"""What codexlint says that codex.exe would answer, in the forms that `codex_exe` gives."""

from codexlint.syntax.powershell import split_script
from tests.support import RELEASE, cli
from tests.windows.tree import lay_out


def predict(case, root, monkeypatch):
    tree = lay_out(case, root)
    monkeypatch.chdir(tree.cwd)
    for name, value in (tree.environment | {"CODEXLINT_DEBUG": "1"}).items():
        monkeypatch.setenv(name, value)
    return _KINDS[case["kind"]](case, tree)


def _ask(tree, command, *arguments):
    options = ("--format", "json", "--platform", "windows", "--codex-version", RELEASE)
    return cli(command, *options, "--system-dir", tree.root / "etc" / "codex", *arguments).json


def _names(case, tree):
    if any(finding["check"] == "rules-refused" for finding in _ask(tree, "check")["findings"]):
        return None
    return [_ask(tree, "decide", "--", *argv)["decision"] for argv in case["commands"]]


def _splitting(case, tree):
    """The words come from the parser, since `decide` masks those that may be secrets."""
    answers = {script: _ask(tree, "decide", f"--script={script}") for script in case["scripts"]}
    return [None if answers[script]["not_split"] else split_script(script)[0] for script in case["scripts"]]


def _sessions(case, tree):
    fates = [_ask(tree, "decide", f"--script={script}")["outcome"] for script in case["scripts"]]
    sandbox = _ask(tree, "status")["settings"]["sandbox"]["value"]
    return [sandbox, *("runs" if fate.endswith("sandboxed") else fate for fate in fates)]


def _trust(case, tree):
    return _ask(tree, "status")["settings"]["model"]["value"] == "of-the-project"


def _hooks(case, tree):
    return [[tree.portable(one["key"]), one["hash"], one["trust"]] for one in _ask(tree, "status")["hooks"]]


_KINDS = {"names": _names, "splitting": _splitting, "sessions": _sessions, "trust": _trust, "hooks": _hooks}
