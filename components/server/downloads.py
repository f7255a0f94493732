"""A download belongs to one user, and is untouched by what others do.

Streamlit keeps all tabs' downloads in one store, and serves them to whoever has the URL. It names a
large file by three samples of it, so that two files alike there would be served as one. And it
drops a file once any two scripts have ended, which on a busy server is before it is fetched.
"""

import hmac
import secrets
import time
from contextvars import ContextVar

import streamlit as st
from streamlit.runtime import media_file_manager, memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.scriptrunner import get_script_run_ctx

from components.access import current_user

# A file that is written on a click is written outside any script, in its connection's context.
connected_user = ContextVar("connected_user", default="")
_KEY = secrets.token_bytes(32)


class _KeptAWhile(media_file_manager.MediaFileMetadata):
    def __init__(self, kind: MediaFileKind) -> None:
        super().__init__(kind)
        self._until = time.monotonic() + st.get_option("server.disconnectedSessionTTL")

    @property
    def is_marked_for_delete(self) -> bool:
        return time.monotonic() > self._until


def keep_downloads_apart() -> None:
    memory_media_file_storage._calculate_file_id = _file_id
    media_file_manager.MediaFileMetadata = _KeptAWhile  # type: ignore[misc, assignment]


def belongs_to(user: str, file_id: str) -> bool:
    return file_id.startswith(_digest(user.encode()))


def _file_id(data: bytes, mimetype: str, filename: str | None = None) -> str:
    owner = current_user() if get_script_run_ctx(suppress_warning=True) else connected_user.get()
    return _digest(owner.encode()) + _digest(repr((mimetype, filename)).encode(), data)


def _digest(*parts: bytes) -> str:
    digest = hmac.new(_KEY, digestmod="sha256")
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]
