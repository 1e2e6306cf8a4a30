"""The language server: it checks the trees of the open files, with their unsaved text."""

import asyncio
import gc
import os
import time
from collections import deque
from collections.abc import Callable
from functools import reduce
from itertools import starmap
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from codexlint import __version__, catalogue
from codexlint.engine.host import Host
from codexlint.engine.options import Options
from codexlint.finding import Finding
from codexlint.lsp.actions import FIX_ALL, Actions
from codexlint.lsp.completion import completions
from codexlint.lsp.definitions import definitions
from codexlint.lsp.hover import about_key
from codexlint.lsp.position import Position, position_in
from codexlint.lsp.protocol import Protocol
from codexlint.lsp.session import Session
from codexlint.lsp.translate import Translator, markup, touches, whole_lines_of
from codexlint.report.terminal import printable

_QUICK_CHECK = 0.05  # seconds; a slower tree is checked only once typing pauses for as long as a check takes
_POLL_INTERVAL = 1  # second; few editors report changes outside their workspace, where the Codex home is
_MOST_FINDINGS_WITH_ACTIONS = 5  # in one selection; each action is tried by checking the tree again


class Server(LanguageServer):
    def __init__(self, host: Host, options: Options) -> None:
        sync = lsp.TextDocumentSyncKind.Full
        super().__init__("codexlint", __version__, text_document_sync_kind=sync, protocol_cls=Protocol)
        self.was_shut_down = False
        self._session = Session(host, options)
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._unanswered: set[str] = set()  # the URIs that had an event since the last check
        self._timer: asyncio.TimerHandle | None = None
        self._durations = deque([0.0], maxlen=2)  # of the latest checks; a single slow one says little
        self._has_garbage = False

        self._on(lsp.INITIALIZED, self._initialized)
        self._on(lsp.SHUTDOWN, self._shut_down)
        self._on(lsp.TEXT_DOCUMENT_DID_OPEN, self._opened)
        self._on(lsp.TEXT_DOCUMENT_DID_SAVE, self._opened)
        self._on(lsp.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._on(lsp.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: self._check())
        self._on(lsp.TEXT_DOCUMENT_HOVER, self._hover)
        self._on(lsp.TEXT_DOCUMENT_DEFINITION, self._definition)
        self._on(lsp.TEXT_DOCUMENT_COMPLETION, self._completion, lsp.CompletionOptions(trigger_characters=list('"[.')))
        kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix, FIX_ALL])
        self._on(lsp.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, kinds)

    def _on(self, method: str, handler: Callable[[Any], object], options: object = None) -> None:
        self.feature(method, options)(lambda params: handler(params))  # pygls cannot mark a bound method

    def _initialized(self, _: lsp.InitializedParams) -> None:
        gc.freeze()  # what is loaded by now stays, and would make each collection slow
        self._poll()

    def _shut_down(self, _: None) -> None:
        self.was_shut_down = True
        self._stop_timer()

    def _opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._session.open(uri, to_fs_path(uri) or "", self.workspace.get_text_document(uri).source)
        if self._session.is_checked(uri):
            self._unanswered.add(uri)
        self._check()

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._session.close(params.text_document.uri)
        self._check()

    def _changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        self._session.edit(uri, self.workspace.get_text_document(uri).source)
        if not self._session.is_checked(uri):
            return
        self._unanswered.add(uri)
        if (duration := min(self._durations)) < _QUICK_CHECK:
            self._check()
        else:
            self._stop_timer()
            self._timer = asyncio.get_running_loop().call_later(duration, self._check)

    def _poll(self) -> None:
        if self.was_shut_down:
            return
        asyncio.get_running_loop().call_later(_POLL_INTERVAL, self._poll)
        if self._session.poll():
            self._check()
        if self._has_garbage:  # a source and its trees refer to each other, and the process seldom collects by itself
            self._has_garbage = False
            gc.collect()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _check(self) -> None:
        self._stop_timer()
        started, reported = time.monotonic(), self._session.result.crashes
        self._session.check()
        self._publish()
        for crash in self._session.result.crashes:
            if crash not in reported:
                self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, f"codexlint: {printable(crash)}"))
        self._durations.append(time.monotonic() - started)
        self._has_garbage = True

    def _publish(self) -> None:
        """Answer every event, and tell of each other file whose diagnostics have changed."""
        translator = self._translator()
        current: dict[str, list[lsp.Diagnostic]] = {}
        for finding in self._session.result.findings:
            if finding.span.source.is_file:
                current.setdefault(translator.uri(finding.span.path), []).append(translator.diagnostic(finding))
        # Clearing comes first: to the editor, an old URI with `c:` and a new one with `C:` are the same file.
        for uri in sorted({*current, *self._published, *self._unanswered}, key=lambda uri: (uri in current, uri)):
            if uri in self._unanswered or current.get(uri) != self._published.get(uri):
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, current.get(uri, [])))
        self._published, self._unanswered = current, set()

    def _completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem] | None:
        position = self._position(params.text_document.uri, params.position)
        if position is None:
            return None
        translator = self._translator()
        formats = self._capability("text_document.completion.completion_item.documentation_format")
        return [translator.completion(one, rank, formats) for rank, one in enumerate(completions(position))]

    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        uri = params.text_document.uri
        found = self._findings_at(uri, lsp.Range(params.position, params.position))
        parts = list({finding.check: (finding.span, catalogue.page(finding.check)) for finding in found}.values())
        position = self._position(uri, params.position)
        if position and (text := about_key(position)):
            parts.insert(0, (position.word.span, text + "\n"))
        if not parts:
            return None
        contents = markup(
            "\n---\n\n".join(text for _, text in parts), self._capability("text_document.hover.content_format")
        )
        return lsp.Hover(contents, self._translator().range(parts[0][0]))

    def _definition(self, params: lsp.DefinitionParams) -> list[lsp.Location] | None:
        position = self._position(params.text_document.uri, params.position)
        return list(map(self._translator().location, definitions(position))) if position else None

    def _code_actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
        if not self._capability("text_document.code_action.code_action_literal_support"):
            return None
        uri = params.text_document.uri
        if self._findings_in(uri):
            self._session.verify_fixes()
        operations = self._capability("workspace.workspace_edit.resource_operations") or ()
        actions = Actions(self._translator(), lsp.ResourceOperationKind.Create in operations)
        offered: list[lsp.CodeAction | None] = []
        if _is_wanted(lsp.CodeActionKind.QuickFix, params.context):
            found = self._findings_at(uri, params.range) or self._findings_at(uri, whole_lines_of(params.range))
            offered += starmap(actions.quick_fix, self._session.quick_fixes(uri, found[:_MOST_FINDINGS_WITH_ACTIONS]))
        if _is_wanted(FIX_ALL, params.context) and any(one.fix and one.fix.is_safe for one in self._findings_in(uri)):
            offered.append(actions.fix_all(self._session.safe_changes(uri)))
        return [action for action in offered if action]

    def _position(self, uri: str, position: lsp.Position) -> Position | None:
        if not self._session.is_checked(uri):
            return None
        source = self._session.source(uri)
        return position_in(source, self._translator().offset(source, position), self._session.setups_for(uri))

    def _findings_in(self, uri: str) -> list[Finding]:
        if self._timer:
            self._check()
        return self._session.findings_in(uri)

    def _findings_at(self, uri: str, place: lsp.Range) -> list[Finding]:
        translator = self._translator()
        return [finding for finding in self._findings_in(uri) if touches(translator.range(finding.span), place)]

    def _translator(self) -> Translator:
        encoding = lsp.PositionEncodingKind(self.workspace.position_encoding or "utf-16").value
        return Translator(encoding, {os.path.normcase(one.path): uri for uri, one in self._session.buffers.items()})

    def _capability(self, name: str) -> Any:
        return reduce(lambda group, field: group and getattr(group, field), name.split("."), self.client_capabilities)


def _is_wanted(kind: str, context: lsp.CodeActionContext) -> bool:
    """A kind stands for those below it too: `source` for `source.fixAll`."""
    return not context.only or any((kind + ".").startswith(only + ".") for only in context.only)
