"""The language server, through the protocol. A server takes a while to start, so each test tells a whole story."""

import asyncio

import pytest
from lsprotocol import types as lsp

from codexlint import catalogue
from tests.editor import NEOVIM, VS_CODE
from tests.editor import editor as editor
from tests.support import AGENT, TRUST, hooks_json, rule

pytestmark = pytest.mark.asyncio

CONFIG = "~/.codex/config.toml"
HOOKS = "~/.codex/hooks.json"
RULES = "~/.codex/rules/default.rules"
SERVER = '[mcp_servers.docs]\ncommand = "docs"\n'
SETTING = "hide_agent_reasoning = true\n"
MISPLACED = [("misplaced-key", "hide_agent_reasoning")]
TYPO = "hide_agent_reasonin = true\n"
SECRET = "ghp_" + "a1B2" * 9


async def test_open_change_save_and_close(world, editor):
    world.write({CONFIG: SERVER + SETTING})
    await editor.start("--stdio")
    await editor.open(CONFIG)
    assert editor.marks(CONFIG) == MISPLACED
    (diagnostic,) = editor.diagnostics(CONFIG)
    (finding,) = world.findings()
    assert diagnostic.message == "\n".join([finding["message"], *finding["notes"], f"help: {finding['help']}"])
    assert (diagnostic.severity, diagnostic.source) == (lsp.DiagnosticSeverity.Warning, "codexlint")
    assert diagnostic.code_description.href.endswith("/misplaced-key.md")
    header = diagnostic.related_information[0].location
    assert (header.uri, header.range.start.line) == (editor.uri(CONFIG), 0)

    await editor.change(CONFIG, SETTING + SERVER)
    assert editor.marks(CONFIG) == []
    assert world.read(CONFIG) == SERVER + SETTING

    world.write({RULES: rule("allow", "bash")})
    await editor.save(CONFIG)
    assert editor.marks(RULES) == [("overbroad-allow", '"bash"')]

    await editor.close(CONFIG)
    assert not any(editor.client.diagnostics.values())


async def test_the_last_keystroke_is_answered_unasked(world, editor):
    world.write({CONFIG: TRUST, ".codex/config.toml": SERVER})
    await editor.start()
    await editor.open(".codex/config.toml")
    published = editor.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    editor.type(".codex/config.toml", SERVER + SETTING)
    await published
    assert editor.marks(".codex/config.toml") == MISPLACED


async def test_unsaved_text_counts_across_files(world, editor):
    world.write({HOOKS: hooks_json("echo one")})
    world.trust_hooks()
    trusted = world.read(CONFIG)
    await editor.start()
    await editor.open(HOOKS)
    assert editor.marks(HOOKS) == []
    await editor.change(HOOKS, hooks_json("echo two"))
    assert editor.marks(HOOKS) == [("hook-hash-drift", '"echo two"')]
    await editor.change(HOOKS, hooks_json("echo one"))

    await editor.open(CONFIG, "")
    assert editor.marks(HOOKS) == [("hook-untrusted", '"echo one"')]
    await editor.close(CONFIG)
    assert editor.marks(HOOKS) == []
    assert world.read(CONFIG) == trusted


async def test_files_that_were_never_saved(world, editor):
    world.write({RULES: rule("prompt", "rm")})
    await editor.start()
    await editor.open("~/.codex/rules/new.rules", rule("allow", "bash"))
    assert editor.marks("~/.codex/rules/new.rules") == [("overbroad-allow", '"bash"')]
    await editor.open("~/.codex/work.config.toml", SERVER + SETTING)
    assert editor.marks("~/.codex/work.config.toml") == MISPLACED


async def test_a_file_that_the_tree_refers_to(world, editor):
    declaration = '[agents.helper]\ndescription = "Helps"\nconfig_file = "../roles/helper.toml"\n'
    world.write({CONFIG: TRUST, ".codex/config.toml": declaration, "roles/helper.toml": AGENT})
    await editor.start()
    await editor.open(".codex/config.toml")
    await editor.open("roles/helper.toml")
    await editor.change("roles/helper.toml", AGENT + "name = 1\n")
    assert editor.marks("roles/helper.toml") == [("syntax-error", "name")]


async def test_other_files_get_no_word(world, editor):
    world.write({CONFIG: SERVER + SETTING, ".codex/config.toml": SERVER + SETTING, "~/.codex/worktrees/1/app/.git": ""})
    await editor.start()
    for name in ("Cargo.toml", "config.toml", "hooks.json", "99-udev.rules", "~/.codex/worktrees/1/app/package.json"):
        await editor.open(name, "{ = broken")
        await editor.change(name, SERVER + SETTING)
        assert await editor.actions(name) == []
        await editor.save(name)
        await editor.close(name)
    scratch = lsp.TextDocumentItem("untitled:config.toml", "toml", 1, "{ = broken")
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(scratch))
    await editor.open("README.md", "@file")
    assert editor.client.diagnostics == {}


async def test_half_typed_files(world, editor):
    files = {
        CONFIG: 'a.b = [1, { c = "😀" }]\n' + SERVER,
        HOOKS: '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x \'y\'"}]}]}}',
        RULES: 'for x in ["a"]:\n  prefix_rule([f"{x}"], "prompt")\n',
    }
    world.write(files)
    await editor.start()
    for name, text in files.items():
        await editor.open(name)
        for length in range(len(text)):
            await editor.change(name, text[:length])
            await editor.hover(name, 0, length)
        await editor.actions(name)
    await editor.change(CONFIG, 'model = "gpt\n' + SERVER + SETTING)
    assert [check for check, _ in editor.marks(CONFIG)] == ["syntax-error", "misplaced-key"]


async def test_hover_on_a_finding(world, editor):
    world.write({CONFIG: TRUST, ".codex/config.toml": SERVER + SETTING})
    await editor.start()
    await editor.open(".codex/config.toml")
    hover = await editor.hover(".codex/config.toml", 2, 5)
    assert hover.contents == lsp.MarkupContent(lsp.MarkupKind.Markdown, catalogue.page("misplaced-key"))
    assert hover.range == lsp.Range(lsp.Position(2, 0), lsp.Position(2, 20))
    assert await editor.hover(".codex/config.toml", 3, 0) is None


async def test_quick_fixes_and_fix_all(world, editor):
    widening = 'sandbox_mode = "danger-full-access"\n'
    world.write({CONFIG: TYPO + SERVER + 'model_verbosity = "low"\n' + widening})
    await editor.start()
    await editor.open(CONFIG)

    (rename,) = await editor.actions(CONFIG, ["quickfix"], lines=(0, 0))
    assert (rename.is_preferred, [one.code for one in rename.diagnostics]) == (True, ["unknown-key"])
    assert editor.edited(CONFIG, rename) == world.read(CONFIG).replace(TYPO, SETTING)
    (widen,) = await editor.actions(CONFIG, ["quickfix"], lines=(4, 4))
    assert (widen.is_preferred, "(unsafe: " in widen.title) == (False, True)
    assert [action.kind for action in await editor.actions(CONFIG)] == [*["quickfix"] * 3, "source.fixAll.codexlint"]
    assert await editor.actions(CONFIG, ["refactor", "source.fix"]) == []

    (fix_all,) = await editor.actions(CONFIG, ["source.fixAll"])
    world.run("check", "--fix")
    assert editor.edited(CONFIG, fix_all) == world.read(CONFIG)
    await editor.change(CONFIG, world.read(CONFIG))
    assert editor.marks(CONFIG) == [("misplaced-key", "sandbox_mode")]
    assert await editor.actions(CONFIG, ["source"]) == []


async def test_a_plain_client_and_the_options(world, editor):
    world.write({CONFIG: TYPO + SERVER + SETTING})
    await editor.start("--ignore", "unknown-key", capabilities=lsp.ClientCapabilities())
    await editor.open(CONFIG)
    assert editor.marks(CONFIG) == MISPLACED
    assert await editor.actions(CONFIG) == []
    for line in (2, 3):  # a key, and a finding's page
        contents = (await editor.hover(CONFIG, line, 1)).contents
        assert (contents.kind, "`" in contents.value, "## " in contents.value) == ("plaintext", False, False)


@pytest.mark.parametrize(("client", "encoding", "column"), [(VS_CODE, "utf-16", 45), (NEOVIM, "utf-8", 48)])
async def test_positions_after_an_emoji_and_with_crlf(world, editor, client, encoding, column):
    # A form feed and U+2028 end a line for Python, and not for an editor.
    text = '# \f \u2028\r\nprefix_rule(justification="😀é", pattern=   ["git push"], decision="forbidden")\r\n'
    world.write({RULES: text, CONFIG: (SERVER + SETTING).replace("\n", "\r\n")})
    await editor.start(capabilities=client)
    await editor.open(RULES)
    await editor.open(CONFIG)
    assert editor.encoding == encoding
    assert editor.diagnostics(RULES)[0].range.start == lsp.Position(1, column)
    assert editor.marks(RULES) == [("unmatchable-rule", '"git push"')]
    assert {editor.edited(RULES, action) for action in await editor.actions(RULES)} == {
        text.replace('"git push"', '"git", "push"')
    }
    quick, fix_all = await editor.actions(CONFIG)
    world.run("check", "--fix")
    assert editor.edited(CONFIG, quick) == editor.edited(CONFIG, fix_all) == world.read(CONFIG)


async def test_a_byte_order_mark_that_the_editor_hides(world, editor):
    world.write({HOOKS: "\ufeff" + hooks_json("echo one"), CONFIG: "\ufeff" + TYPO})
    await editor.start()
    await editor.open(HOOKS)
    assert editor.marks(HOOKS)[0] == ("syntax-error", "")
    assert await editor.actions(HOOKS) == []
    await editor.save(HOOKS)  # without the mark
    assert editor.marks(HOOKS) == [("hook-untrusted", '"echo one"')]

    await editor.open(CONFIG)
    assert editor.marks(CONFIG) == [("unknown-key", "hide_agent_reasonin")]
    assert [editor.edited(CONFIG, action) for action in await editor.actions(CONFIG)] == [SETTING, SETTING]


async def test_no_secret_is_sent(world, editor):
    config = f'[mcpServers.docs]\ncommand = "docs"\nenv = {{ GITHUB_TOKEN = "{SECRET}" }}\n'
    moved = f'[tui]\nnotify = ["send", "--token", "{SECRET}"]\n'
    world.write({RULES: rule("allow", "curl", "-H", f"Authorization: Bearer {SECRET}")})
    await editor.start("--audit")
    sent = []
    for text in (config, moved, f'sandbox_mode = "{SECRET}"\n', f"api_key = {SECRET}\n"):
        await editor.open(CONFIG, text)
        assert editor.diagnostics(CONFIG)
        sent += [dict(editor.client.diagnostics), await editor.actions(CONFIG), await editor.hover(CONFIG, 0, 1)]
    assert "mcp_servers" in repr(sent[1])
    assert SECRET[4:] not in repr(sent)


@pytest.mark.parametrize(
    ("link", "target", "opened"),
    [
        (CONFIG, "~/dotfiles/codex/config.toml", CONFIG),
        (CONFIG, "~/dotfiles/codex/config.toml", "~/dotfiles/codex/config.toml"),
        ("~/codex.toml", CONFIG, "~/codex.toml"),
        ("~/shortcut", ".", "~/shortcut/.codex/config.toml"),
    ],
)
async def test_a_file_opened_through_a_link(world, editor, link, target, opened):
    world.write({CONFIG: TRUST, ".codex/config.toml": SERVER} if target == "." else {target: SERVER})
    world.link(link, target)
    await editor.start()
    await editor.open(opened, SERVER + SETTING)
    assert list(editor.client.diagnostics) == [editor.uri(opened)]
    assert editor.marks(opened) == MISPLACED
    quick, fix_all = await editor.actions(opened)
    assert editor.edited(opened, quick) == editor.edited(opened, fix_all)
    assert editor.edited(opened, quick).split() == (SETTING + SERVER).split()


async def test_a_fix_across_files(world, editor):
    world.write({CONFIG: '[profiles.work]\nmodel_verbosity = "low"\n'})
    await editor.start()
    await editor.open(CONFIG)
    (move,) = await editor.actions(CONFIG, ["quickfix"])
    assert move.edit.document_changes[0] == lsp.CreateFile(editor.uri("~/.codex/work.config.toml"))
    assert editor.edited("~/.codex/work.config.toml", move) == 'model_verbosity = "low"\n'
    assert editor.edited(CONFIG, move).strip() == ""


async def test_ignoring_a_finding(world, editor):
    world.write({CONFIG: SERVER + SETTING, HOOKS: hooks_json("echo one"), ".codex/config.toml": SERVER + SETTING})
    await editor.start()
    await editor.open(CONFIG)
    (by_comment,) = await editor.actions(CONFIG, lines=(2, 2), ignoring=True)
    assert editor.edited(CONFIG, by_comment) == SERVER + "# codexlint: ignore[misplaced-key]\n" + SETTING
    assert not by_comment.is_preferred

    await editor.open(HOOKS)
    (by_settings,) = await editor.actions(HOOKS, ignoring=True)
    await editor.open("~/.codex/codexlint.toml", editor.edited("~/.codex/codexlint.toml", by_settings))
    assert editor.marks(HOOKS) == []

    await editor.open(".codex/config.toml")  # not trusted, so its comments would not count
    assert await editor.actions(".codex/config.toml", lines=(2, 2), ignoring=True) == []


async def test_a_change_on_disk_is_noticed(world, editor):
    world.write({CONFIG: SERVER})
    await editor.start()
    await editor.open(CONFIG)
    for text, marks in ((rule("allow", "bash"), [("overbroad-allow", '"bash"')]), (rule("prompt", "bash"), [])):
        world.write({RULES: text})
        async with asyncio.timeout(30):
            while editor.uri(RULES) not in editor.client.diagnostics or editor.marks(RULES) != marks:
                await editor.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)


async def test_the_old_spelling_of_a_uri_is_cleared_first(world, editor):
    """As with `c:` and `C:`, the editor takes both for one file, and keeps what it hears last."""
    world.write({CONFIG: SERVER, RULES: rule("allow", "bash")})
    await editor.start()
    await editor.open(CONFIG)
    editor.client.diagnostics.clear()
    respelt = editor.uri(RULES).replace("default", "%64efault")
    item = lsp.TextDocumentItem(respelt, "", 1, world.read(RULES))
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    await editor.hover(CONFIG, 0, 0)
    assert [(uri, bool(found)) for uri, found in editor.client.diagnostics.items()] == [
        (editor.uri(RULES), False),
        (respelt, True),
    ]


async def test_an_encoding_that_the_editor_hides(world, editor):
    world.write({"AGENTS.md": "Be brief.\n".encode("utf-16")})
    await editor.start()
    await editor.open("AGENTS.md", "Be brief.\n")
    assert editor.marks("AGENTS.md") == [("instructions-encoding", "")]


async def test_a_damaged_baseline_is_told_once_and_hides_nothing(world, editor):
    world.write({CONFIG: SERVER, "~/.codex/codexlint.toml": 'baseline = "known.json"\n', "~/.codex/known.json": "["})
    await editor.start()
    await editor.open(CONFIG)
    await editor.change(CONFIG, SERVER + SETTING)
    assert editor.client.messages.pop().message.endswith("not a codexlint baseline")
    assert editor.marks(CONFIG) == MISPLACED


async def test_an_administrators_file_is_checked_where_it_is_written(world, editor):
    await editor.start()
    await editor.open("corp/requirements.toml", 'allowed_sandbox_modes = ["read-only", "bad"]\n')
    await editor.open("app/requirements.toml", "[packages\n")
    assert editor.marks("corp/requirements.toml") == [("invalid-value", '"bad"')]
    assert not editor.client.diagnostics.get(editor.uri("app/requirements.toml"))


async def test_actions_are_offered_anywhere_on_the_line_but_never_to_ignore_all_syntax_errors(world, editor):
    await editor.start()
    await editor.open(RULES, rule("allow", "bash"))
    start = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))
    params = lsp.CodeActionParams(lsp.TextDocumentIdentifier(editor.uri(RULES)), start, lsp.CodeActionContext([]))
    assert "Ignore `overbroad-allow` here" in [
        one.title for one in await editor.client.text_document_code_action_async(params)
    ]
    await editor.open(CONFIG, 'model = "x\n')
    assert not any("syntax-error" in one.title for one in await editor.actions(CONFIG, ignoring=True))
