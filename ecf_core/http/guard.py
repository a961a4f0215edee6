"""What is checked before a request is read: its host, its key and its size."""

import hmac
from collections.abc import Collection
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 1_000_000  # bytes
LONGEST_QUERY = 16_000
DOCS_PATHS = ("/docs", "/openapi.json")  # they hold no data, and a browser cannot send the key for them
_TOO_LARGE = f"A body may have {LARGEST_BODY:,} bytes."


@dataclass
class Guard:
    app: ASGIApp
    hosts: Collection[str] | None  # None for any. Without the check, a web page could rebind its name to us.
    key: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > LARGEST_BODY:
                raise HTTPException(413, _TOO_LARGE)
            return message

        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            headers = {"WWW-Authenticate": "Bearer"} if refusal[0] == 401 else None
            await JSONResponse({"detail": refusal[1]}, refusal[0], headers)(scope, receive, send)
        else:
            await self.app(scope, receive_within_limit, send)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name, _, port = host.rpartition(":")
        if self.hosts is not None and (name if port.isdecimal() else host) not in self.hosts:
            return 400, "The Host header must name this computer, as localhost does."
        if self.key and not scope["path"].startswith(DOCS_PATHS):
            scheme, _, sent = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(sent.strip(), self.key.encode()):
                return 401, "Send the key in a header: Authorization: Bearer KEY"
        if len(scope["query_string"]) > LONGEST_QUERY:
            return 414, f"A query string may have {LONGEST_QUERY:,} bytes. Send longer lists by POST."
        if int(headers.get(b"content-length", 0)) > LARGEST_BODY:
            return 413, _TOO_LARGE
        return None
