"""The check on every request. Pages check for themselves, but files never pass through one."""

import json
from dataclasses import dataclass

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

from bonecore.access import Access, admitted, is_loopback
from components.access import secrets
from components.server.downloads import belongs_to, connected_user

_DOWNLOADS, _SERVICES = "/media/", "/_stcore/"
_FOR_SIGNING_IN = ("/_stcore/health", "/_stcore/host-config", "/_stcore/stream")


@dataclass(frozen=True)
class Gate:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request, path = HTTPConnection(scope), _path_in_app(scope)
        user = _user_of(request) if self.access is Access.SIGN_IN else ""
        if refusal := self._refusal(request, path, user):
            answer = PlainTextResponse(refusal, 403) if scope["type"] == "http" else None
            return await (answer or WebSocketClose(1008))(scope, receive, send)
        connected_user.set(user)
        return await self.app(
            scope, receive, _uncached(send) if path.startswith(_DOWNLOADS) else send
        )

    def _refusal(self, request: HTTPConnection, path: str, user: str) -> str | None:
        if self.access is Access.LOCAL and not _is_local(request):
            return "This BoneCore serves its own computer alone. See docs/deployment.md."
        if self.access is not Access.SIGN_IN:
            return None
        if path.startswith((_DOWNLOADS, _SERVICES)) and path not in _FOR_SIGNING_IN and not user:
            return "Sign in to BoneCore first."
        if path.startswith(_DOWNLOADS) and not belongs_to(user, path.removeprefix(_DOWNLOADS)):
            return "This download is not yours, or it has expired."
        return None


def _is_local(request: HTTPConnection) -> bool:
    """Behind a proxy on this computer, the client is the one that X-Forwarded-For names. The host
    counts too, or a web site could point its own name at 127.0.0.1 and read the workspace."""
    client = request.client and request.client.host
    return is_loopback(client) and is_loopback(request.url.hostname)


def _path_in_app(scope: Scope) -> str:
    prefix = st.get_option("server.baseUrlPath").strip("/")
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    return path.removeprefix(f"/{prefix}") if prefix else path


def _user_of(request: HTTPConnection) -> str:
    cookie = _get_signed_cookie_with_chunks(request.cookies, USER_COOKIE_NAME)
    return admitted(json.loads(cookie or "{}"), secrets()) or ""


def _uncached(send: Send) -> Send:
    """Or a proxy might keep a patient's file, and hand it to the next who asks."""

    async def sent(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message)["Cache-Control"] = "no-store"
        await send(message)

    return sent
