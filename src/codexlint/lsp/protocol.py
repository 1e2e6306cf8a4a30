"""The life cycle that the specification asks of a server, where pygls stays silent or fails."""

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest


class Protocol(LanguageServerProtocol):
    def handle_message(self, message: RPCMessage) -> None:
        """Out of turn, a request gets an error and a notification is dropped."""
        error = self._refusal(getattr(message, "method", None))
        if error is None:
            super().handle_message(message)
        elif isinstance(message, RPCRequest):
            self._send_response(message.id, error=error)

    def _refusal(self, method: str | None) -> lsp.ResponseError | None:
        if self._shutdown and method != lsp.EXIT:
            return lsp.ResponseError(lsp.ErrorCodes.InvalidRequest, "The server was shut down.")
        if self._workspace is None and method not in (lsp.INITIALIZE, lsp.EXIT):
            return lsp.ResponseError(lsp.ErrorCodes.ServerNotInitialized, "The server is not initialized.")
        return None
