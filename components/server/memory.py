"""A closed tab's patient leaves the server's memory, and the memory goes back to the system."""

import asyncio
import ctypes
import gc
import platform
import sys
from typing import Any

from streamlit import runtime

_SECONDS_BETWEEN_SWEEPS = 2


async def sweep_closed_tabs() -> None:
    """Streamlit keeps a tab past `server.disconnectedSessionTTL`, until another one closes."""
    server: Any = runtime.get_instance()
    tabs = server._session_mgr
    held: set[str] = set()
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
        with tabs._storage_lock:
            tabs._session_storage._cache.expire()
        before, held = held, {tab.session.id for tab in tabs.list_sessions()}
        server.media_file_mgr.remove_orphaned_files()
        if before - held:
            gc.collect()
            _give_back()


def _give_back() -> None:
    """Allocators keep what has been freed, unless they are asked for it."""
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
