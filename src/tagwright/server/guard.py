"""Who may talk to the service."""

import base64
import binascii
import ipaddress
import secrets
from dataclasses import dataclass
from functools import lru_cache

from fastapi import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from tagwright.feedback.live import describe
from tagwright.progress import log
from tagwright.server.wire import problem


@dataclass(frozen=True)
class Access:
    token: str | None = None
    public: bool = False  # suggestions alone, and without users' histories
    hosts: tuple[str, ...] = ()  # names of the server besides localhost and its own address
    origins: tuple[str, ...] = ()  # other sites whose pages may call it


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def host_name(host: str) -> str:
    """A Host header without its port, and without the brackets of an IPv6 address."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower()


@dataclass
class Guard:
    """Refuses other sites' pages, which could otherwise reach a server on their visitor's machine.

    They give themselves away by their Origin or, if their name was pointed at it, by their Host.
    """

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await (self._refusal(scope) or self.app)(scope, receive, send)
        except Exception as error:  # answered already; its traceback might quote a document
            log.error(f"A request failed: {describe(error)}")

    def _refusal(self, scope: Scope) -> Response | None:
        access, headers = self.access, dict(scope["headers"])
        host, origin = (headers.get(h, b"").decode("latin-1").lower() for h in (b"host", b"origin"))
        name = host_name(host)
        if not (is_loopback(name) or name == scope["server"][0] or name in access.hosts):
            return problem(403, f"Unknown host. To accept it, serve with --allow-host {name}")
        is_own = not origin or origin.partition("://")[2] == host
        if not (is_own or origin in access.origins or "*" in access.origins):
            return problem(403, f"Unknown origin. To accept it, serve with --allow-origin {origin}")
        # Browsers ask whether they may call another origin without sending any credentials.
        is_preflight = scope["method"] == "OPTIONS" and not is_own
        if access.token and not is_preflight:
            offered = _offered_token(headers.get(b"authorization", b""))
            if not secrets.compare_digest(offered, access.token.encode()):
                challenge = {"WWW-Authenticate": 'Basic realm="tagwright", charset="UTF-8"'}
                return problem(401, "Give the token as a bearer token or a password.", challenge)
        return None


def _offered_token(authorization: bytes) -> bytes:
    """Browsers and Annif's clients cannot send a bearer token, but they can send a password."""
    scheme, _, credentials = authorization.partition(b" ")
    if scheme.lower() != b"basic":
        return credentials if scheme.lower() == b"bearer" else b""
    try:
        return base64.b64decode(credentials).partition(b":")[2]
    except binascii.Error:
        return b""
