"""The language server: it checks the trees of the open files, with their unsaved text."""

import asyncio
import time
from collections.abc import Callable, Iterator
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from codexlint import __version__, catalogue
from codexlint.engine.fixing import plan
from codexlint.engine.run import Options, Result, check_all
from codexlint.engine.targets import Host, Target
from codexlint.finding import Finding
from codexlint.lsp.buffers import Buffer, open_buffer
from codexlint.lsp.translate import FIX_ALL, Translator, touches

_QUICK_CHECK = 0.05  # seconds; a slower tree is checked only once typing pauses for as long as a check takes


class Server(LanguageServer):
    def __init__(self, host: Host, options: Options) -> None:
        super().__init__("codexlint", __version__, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self._machine = host
        self._options = options
        self._buffers: dict[str, Buffer] = {}  # by URI
        self._result = Result([], [], set())
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._unanswered: set[str] = set()  # the URIs that had an event since the last check
        self._timer: asyncio.TimerHandle | None = None
        self._last_duration = 0.0

        for event in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_SAVE, lsp.TEXT_DOCUMENT_DID_CLOSE):
            self._on(event, self._look_again)
        self._on(lsp.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._on(lsp.TEXT_DOCUMENT_HOVER, self._hover)
        kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix, FIX_ALL])
        self._on(lsp.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, kinds)

    def _on(self, method: str, handler: Callable[[Any], object], options: object = None) -> None:
        self.feature(method, options)(lambda params: handler(params))  # pygls cannot mark a bound method

    def _look_again(self, params: lsp.DidSaveTextDocumentParams) -> None:
        """A file was opened, saved or closed, so there may be other trees to check."""
        self._buffers = {}
        for document in self.workspace.text_documents.values():
            if buffer := open_buffer(to_fs_path(document.uri) or "", self._machine):
                self._buffers[document.uri] = buffer
        if self._matters(params.text_document.uri):
            self._unanswered.add(params.text_document.uri)
        self._check()

    def _changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        if not self._matters(params.text_document.uri):
            return
        self._unanswered.add(params.text_document.uri)
        if self._last_duration < _QUICK_CHECK:
            self._check()
        else:
            self._stop_timer()
            self._timer = asyncio.get_running_loop().call_later(self._last_duration, self._check)

    def _matters(self, uri: str) -> bool:
        buffer = self._buffers.get(uri)
        return buffer is not None and (buffer.tree is not None or buffer.path in self._result.files)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _check(self) -> None:
        self._stop_timer()
        started = time.monotonic()
        self._result = check_all(self._trees(), self._options, self._texts())
        self._publish()
        for crash in self._result.crashes:
            self.window_log_message(lsp.LogMessageParams(lsp.MessageType.Error, crash))
        self._last_duration = time.monotonic() - started

    def _trees(self) -> list[Target]:
        return list(dict.fromkeys(buffer.tree for buffer in self._buffers.values() if buffer.tree))

    def _texts(self) -> dict[str, str]:
        return {
            buffer.path: buffer.as_saved(self.workspace.get_text_document(uri).source)
            for uri, buffer in self._buffers.items()
        }

    def _translator(self) -> Translator:
        encoding = lsp.PositionEncodingKind(self.workspace.position_encoding or "utf-16").value
        return Translator(encoding, {buffer.path: uri for uri, buffer in self._buffers.items()})

    def _publish(self) -> None:
        """Answer every event, and tell of each other file whose diagnostics have changed."""
        translator = self._translator()
        current: dict[str, list[lsp.Diagnostic]] = {}
        for finding in self._result.findings:
            current.setdefault(translator.uri(finding.span.path), []).append(translator.diagnostic(finding))
        for uri in sorted({*current, *self._published, *self._unanswered}):
            if uri in self._unanswered or current.get(uri) != self._published.get(uri):
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, current.get(uri, [])))
        self._published, self._unanswered = current, set()

    def _findings_in(self, uri: str) -> list[Finding]:
        if self._timer:
            self._check()
        buffer = self._buffers.get(uri)
        return [finding for finding in self._result.findings if buffer and finding.span.path == buffer.path]

    def _findings_at(self, uri: str, place: lsp.Range) -> list[Finding]:
        translator = self._translator()
        return [finding for finding in self._findings_in(uri) if touches(translator.range(finding.span), place)]

    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        found = self._findings_at(params.text_document.uri, lsp.Range(params.position, params.position))
        if not found:
            return None
        pages = "\n---\n\n".join(map(catalogue.page, dict.fromkeys(finding.check for finding in found)))
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, pages), self._translator().range(found[0].span))

    def _code_actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
        documents = self.client_capabilities.text_document
        if not (documents and documents.code_action and documents.code_action.code_action_literal_support):
            return None
        uri = params.text_document.uri
        actions: list[lsp.CodeAction | None] = []
        if _is_wanted(lsp.CodeActionKind.QuickFix, params.context):
            actions += map(self._translator().quick_fix, self._findings_at(uri, params.range))
        if _is_wanted(FIX_ALL, params.context):
            actions += self._fix_all(uri)
        return [action for action in actions if action]

    def _fix_all(self, uri: str) -> Iterator[lsp.CodeAction | None]:
        if any(finding.fix and not finding.fix.unsafe for finding in self._findings_in(uri)):
            trees = [tree._replace(only=self._buffers[uri].path) for tree in self._trees()]
            yield from map(self._translator().fix_all, plan(trees, self._options, self._texts(), unsafe=False))


def _is_wanted(kind: str, context: lsp.CodeActionContext) -> bool:
    """A kind stands for those below it too: `source` for `source.fixAll`."""
    return not context.only or any((kind + ".").startswith(only + ".") for only in context.only)
