"""What stands around the pages: the gate on every request, and the server's own chores."""

import asyncio
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from bonecore.access import Access
from bonecore.errors import InputError
from components.access import access
from components.server.downloads import keep_downloads_apart
from components.server.gate import Gate
from components.server.memory import sweep_closed_tabs
from components.warm_up import use_one_blas_thread, warm_up

_SERVES = {
    Access.LOCAL: "this computer alone",
    Access.SIGN_IN: "the allowed users",
    Access.DEMO: "anyone, as a demo",
}


def middleware() -> list[Middleware]:
    """It ends a server that would be open to the network, before it has answered anyone."""
    try:
        return [Middleware(Gate, access())]
    except InputError as error:
        print(f"bonecore: {error}", file=sys.stderr)
        raise SystemExit(2) from error


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    use_one_blas_thread()
    keep_downloads_apart()
    warm_up()
    print(f"BoneCore is at {_url()}, for {_SERVES[access()]}. Ctrl+C stops it.", flush=True)
    if not st.get_option("server.headless"):
        asyncio.get_running_loop().run_in_executor(None, webbrowser.open, _url())
    sweeping = asyncio.create_task(sweep_closed_tabs())
    yield
    sweeping.cancel()


def _url() -> str:
    """In place of Streamlit's welcome, which asks a public service for this machine's address."""
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host, port = st.get_option("server.address") or "0.0.0.0", st.get_option("server.port")
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{port}/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
