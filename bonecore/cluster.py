"""Films and folds are worked on here through joblib or, inside `on_cluster`, by Dask's workers.

joblib's own Dask backend is not used: it scatters large arguments, which then die with their
worker. Here the scheduler holds each call until it is answered, and so can give it to another.
"""

import asyncio
import logging
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from itertools import count
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from bonecore import __version__
from bonecore.errors import InputError

_SECONDS_TO_ANSWER = 5
_SECONDS_FOR_A_NEW_WORKER = 60  # once the last has died in mid-run
_TRIES = 4  # of one call, each as long as the scheduler's own `allowed-failures` lets it last
_CALLS_A_THREAD = 2  # under way at once, which bounds the memory that films take

_current: ContextVar[_Cluster | None] = ContextVar("cluster", default=None)
_GLOBAL_SEEDS = Lock()


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within it, folder radiomics and cross-validation run on the Dask scheduler at this address,
    which receives the films and rows. With None they stay on this machine."""
    with ExitStack() as stack:
        if address is not None:
            stack.callback(_current.reset, _current.set(_Cluster(address, stack)))
        yield


def is_remote() -> bool:
    return _current.get() is not None


def spread[T](function: Callable[..., T], calls: Iterable[tuple], **locally: Any) -> Iterator[T]:
    """`function(*call)` for each call, in order. `locally` has the options of joblib's Parallel."""
    from joblib import Parallel, delayed

    if cluster := _current.get():
        return cluster.map(function, calls)
    return Parallel(return_as="generator", **locally)(delayed(function)(*call) for call in calls)


class _Cluster:
    def __init__(self, address: str, stack: ExitStack) -> None:
        self.address = _checked(address)
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise InputError(
                'A scheduler needs Dask. In BoneCore\'s folder, run: pip install ".[cluster]"'
            ) from None
        for log in map(logging.getLogger, ("distributed", "tornado", "asyncio")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)  # they would add tracebacks to the messages below
        stack.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "10GB"})
        )
        try:
            with ThreadPoolExecutor(1) as aside:  # a notebook's thread already has an event loop
                aside.submit(asyncio.run, _greet(self.address)).result()
            self.client = Client(self.address, timeout=_SECONDS_TO_ANSWER, set_as_default=False)
        except Exception as error:  # Dask gives no one type, not even for a missing certificate
            hint = "Is it running, and is that its port and protocol?"
            if self.address.startswith("tls"):
                hint += " Are its certificates set, in DASK_DISTRIBUTED__COMM__TLS__*?"
            raise InputError(f"No Dask scheduler answered at {self.address}. {hint}") from error
        stack.callback(self.client.close)
        self._threads(_SECONDS_TO_ANSWER)
        with self._contact():  # before any patient's data is sent
            found = self.client.run(_entry(), __version__, None, on_error="ignore")
        for worker, (version, _) in found.items():
            _check_version(f"The worker at {worker}", version)

    def map[T](self, function: Callable[..., T], calls: Iterable[tuple]) -> Iterator[T]:
        import cloudpickle

        sent: deque[tuple[bytes, Any]] = deque()
        for call in calls:
            parcel = cloudpickle.dumps((function, call))
            sent.append((parcel, self._send(parcel)))
            while len(sent) >= _CALLS_A_THREAD * self._threads(_SECONDS_FOR_A_NEW_WORKER):
                yield self._answer(*sent.popleft())
        while sent:
            yield self._answer(*sent.popleft())

    def _send(self, parcel: bytes) -> Any:
        with self._contact():
            return self.client.submit(_entry(), __version__, parcel, pure=False)

    def _answer(self, parcel: bytes, future: Any, tries: int = _TRIES) -> Any:
        from distributed import KilledWorker

        try:
            version, reply = self._awaited(future)
        except KilledWorker:
            if tries == 1:
                raise InputError(
                    "The cluster's workers keep dying on one film or fold. Have they enough memory?"
                ) from None
            return self._answer(parcel, self._send(parcel), tries - 1)
        _check_version("A worker that joined later", version)
        result = pickle.loads(reply)
        if isinstance(result, Exception):
            raise result
        return result

    def _awaited(self, future: Any) -> Any:
        seconds = count(1)  # ever longer, or a large reply might never get through
        with self._contact():
            while True:
                with suppress(TimeoutError):
                    return future.result(next(seconds))
                self._threads(_SECONDS_FOR_A_NEW_WORKER)

    def _threads(self, patience: float) -> int:
        """Of all the workers that there are now, waiting so many seconds for a first."""
        deadline = time.monotonic() + patience
        with self._contact():
            while not (threads := sum(self.client.nthreads().values())):
                if time.monotonic() > deadline:
                    raise InputError(
                        f"The scheduler at {self.address} has had no workers for {patience} "
                        f"seconds. Start one with: dask worker {self.address}"
                    )
                time.sleep(0.1)
        return threads

    @contextmanager
    def _contact(self) -> Iterator[None]:
        """A call's own error comes back as its result, so any raised in here is the cluster's."""
        from distributed import KilledWorker

        try:
            yield
        except InputError, KilledWorker:
            raise
        except Exception as error:
            if self.client.status != "running" or isinstance(error, OSError | CancelledError):
                problem = "was lost, and the work with it. Check that it is running, and try again."
            else:
                problem = f"failed with {error!r:.200}. Has it the same Python and Dask as here?"
            raise InputError(f"The cluster at {self.address} {problem}") from error


def _checked(address: str) -> str:
    whole = address if "://" in address else f"tcp://{address}"
    try:
        parts = urlsplit(whole)
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.port:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise InputError(
        f'"{address}" is not a scheduler\'s address, such as tcp://HOST:8786 or tls://HOST:8786.'
    )


async def _greet(address: str) -> None:
    """Dask's client would wait for ever on a port that listens for something else."""
    from distributed.comm import connect
    from distributed.security import Security

    async with asyncio.timeout(_SECONDS_TO_ANSWER):
        (await connect(address, **Security().get_connection_args("client"))).abort()


def _check_version(worker: str, version: str | None) -> None:
    if version != __version__:
        has = f"BoneCore {version}" if version else "no BoneCore"
        raise InputError(f"{worker} has {has}. Install {__version__} on every worker, as here.")


def _entry() -> Callable[[str, bytes | None], tuple[str | None, bytes | None]]:
    """A nested function travels as code, so it runs where BoneCore is missing or another."""

    def bonecore_task(wanted: str, parcel: bytes | None) -> tuple[str | None, bytes | None]:
        try:
            import bonecore
        except ImportError:
            return None, None
        version = getattr(bonecore, "__version__", None)
        if version != wanted or parcel is None:
            return version, None
        from bonecore.cluster import _work

        return version, _work(parcel)

    return bonecore_task


def _work(parcel: bytes) -> bytes:
    """On a worker. An error is sent back, since Dask would log a failed task's patient data."""
    import cloudpickle
    from threadpoolctl import threadpool_limits

    try:
        function, call = pickle.loads(parcel)
        # As in a local run. It is never undone, which would pull it from under another thread.
        threadpool_limits(1)
        # Keras draws from the whole process's generators, so its fits take turns.
        with _GLOBAL_SEEDS if "keras" in sys.modules else nullcontext():
            return cloudpickle.dumps(function(*call))
    except Exception as error:
        return cloudpickle.dumps(error)
