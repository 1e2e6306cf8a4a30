"""An editor, as far as the language server can tell."""

import re
import sys

import pytest_asyncio
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, client_capabilities

VS_CODE = "visual-studio-code"  # counts UTF-16 units
NEOVIM = "neovim@v0.11.0"  # prefers UTF-8


class Editor:
    def __init__(self, world):
        self.world = world
        self.client = None
        self.texts = {}

    async def start(self, *options, capabilities=VS_CODE):
        command = [sys.executable, "-m", "codexlint", "lsp", *self.world.options, *options]
        self.client = await ClientServerConfig(command).start()
        if isinstance(capabilities, str):
            capabilities = client_capabilities(capabilities)
        answer = await self.client.initialize_session(lsp.InitializeParams(capabilities))
        self.encoding = answer.capabilities.position_encoding

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()
        assert self.client._server.returncode == 0
        assert [*self.client.log_messages, *self.client.messages] == []

    def uri(self, name):
        """With a drive letter in lower case, as VS Code sends it."""
        return re.sub(r"^file:///[A-Z]:", lambda drive: drive[0].lower(), self.world.path(name).as_uri())

    async def open(self, name, text=None):
        self.texts[name] = self.world.read(name).removeprefix("\ufeff") if text is None else text
        item = lsp.TextDocumentItem(self.uri(name), "plaintext", 1, self.texts[name])
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        await self._settle()

    def type(self, name, text):
        self.texts[name] = text
        document = lsp.VersionedTextDocumentIdentifier(version=2, uri=self.uri(name))
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))

    async def change(self, name, text):
        self.type(name, text)
        await self._settle()

    async def save(self, name):
        self.world.write({name: self.texts[name]})
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(self._document(name)))
        await self._settle()

    async def close(self, name):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self._document(name)))
        await self._settle()

    async def hover(self, name, line, character):
        params = lsp.HoverParams(self._document(name), lsp.Position(line, character))
        return await self.client.text_document_hover_async(params)

    async def ask(self, method, name, marked):
        """Type a text, and make a request at the `|` in it."""
        before, after = self.world.fill(marked).split("|")
        await (self.change if name in self.texts else self.open)(name, before + after)
        codec, width = self._units
        position = lsp.Position(before.count("\n"), len(before.rpartition("\n")[2].encode(codec)) // width)
        params = getattr(lsp, f"{method.title()}Params")(self._document(name), position)
        return await self.client.protocol.send_request_async(f"textDocument/{method}", params)

    async def actions(self, name, only=None, lines=(0, 999), *, ignoring=False):
        """Those that fix a finding, or else those that ignore one."""
        place = lsp.Range(lsp.Position(lines[0], 0), lsp.Position(lines[1], 999))
        params = lsp.CodeActionParams(self._document(name), place, lsp.CodeActionContext([], only))
        offered = await self.client.text_document_code_action_async(params) or ()
        return [action for action in offered if action.title.startswith("Ignore") == ignoring]

    def diagnostics(self, name):
        """All but the note that every home without rules gets."""
        return [one for one in self.client.diagnostics[self.uri(name)] if one.code != "uncovered-family"]

    def marks(self, name):
        """Each diagnostic as its check and the text that it underlines."""
        text = self.texts[name] if name in self.texts else self.world.read(name)
        return [(one.code, text[slice(*self._offsets(text, one.range))]) for one in self.diagnostics(name)]

    def edited(self, name, action):
        """A file as an action would leave it."""
        if action.edit.changes:
            return self.with_edits(name, action.edit.changes[self.uri(name)])
        edits = {one.text_document.uri: one.edits for one in action.edit.document_changes if hasattr(one, "edits")}
        return self.with_edits(name, edits[self.uri(name)])

    def with_edits(self, name, edits):
        text = self.texts.get(name, "")
        pieces, done = [], 0
        for edit in edits:
            start, end = self._offsets(text, edit.range)
            assert start >= done
            pieces += [text[done:start], edit.new_text]
            done = end
        return "".join([*pieces, text[done:]])

    async def _settle(self):
        """The server answers a request only after it has published what earlier events led to."""
        await self.hover("nothing.txt", 0, 0)

    def _document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    @property
    def _units(self):
        return ("utf-8", 1) if self.encoding == "utf-8" else ("utf-16-le", 2)

    def _offsets(self, text, place):
        codec, width = self._units
        starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
        return [
            starts[at.line] + len(text[starts[at.line] :].encode(codec)[: at.character * width].decode(codec))
            for at in (place.start, place.end)
        ]


@pytest_asyncio.fixture
async def editor(world):
    made = Editor(world)
    yield made
    if made.client:  # else the test was skipped
        await made.stop()
