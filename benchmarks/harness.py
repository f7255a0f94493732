"""What benchmarks share. A benchmark is a module here whose `run()` yields rows of a table."""

import re
import statistics
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from benchmarks.dashboard import chromium, serve

COLUMNS = ("Work", "BoneCore", "Peer", "Peer's figure", "Ratio", "Target")


@dataclass(frozen=True)
class Comparison:
    """Smaller is better. The target is met when `ours` is at most `limit` times `peer`."""

    what: str
    ours: float
    peer: float
    peer_name: str
    limit: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        share, verdict = self.ours / self.peer, ""
        if self.limit is not None:
            verdict = f"{ratio(self.limit)}: {'met' if share <= self.limit else 'MISSED'}"
        ours, peer = (figure(number, self.unit) for number in (self.ours, self.peer))
        return row(self.what, ours, self.peer_name, peer, ratio(share), verdict)


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def figure(number: float, unit: str = "s") -> str:
    return f"{float(f'{number:.3g}'):g} {unit}"


def ratio(share: float) -> str:
    return f"{share:.1f}×" if share >= 1 else f"1/{1 / share:.{0 if share <= 0.1 else 1}f}"


def each(*parts: Callable[[], Iterable[object]]) -> Iterator[object]:
    """The rows of every part. One that fails gets a row that says so, and the rest go on."""
    for part in parts:
        try:
            yield from part()
        except Exception:
            traceback.print_exc()
            yield row(f"{part.__module__}.{part.__name__}", "FAILED")


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def steady_seconds(work: Callable[[], object]) -> float:
    """As `seconds`, with as many repeats as fit in about one, and at most five."""
    first = seconds(work, 1)
    return first if first > 1 else seconds(work, min(5, round(1 / first)))


def python(*arguments: object) -> None:
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(done.stderr)


def in_fresh_process[T](work: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(work, *arguments).result()


def peak_megabytes(process: int | str = "self") -> float:
    """From /proc, since `ru_maxrss` starts a child at its parent's peak."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@cache
def bare_round_trip() -> float:
    """A click on an all but empty Streamlit page, until its answer is on screen."""
    script = str(Path(__file__).with_name("_bare_page.py"))
    flags = ("--server.headless=true", "--server.address=127.0.0.1", "--server.port")
    with serve((sys.executable, "-m", "streamlit", "run", script, *flags)) as (url, _):  # noqa: SIM117
        with chromium() as browser:
            page = browser.new_page()
            page.goto(url)
            clicks = iter(range(1, 100))

            def click() -> None:
                page.get_by_role("button", name="Count").click()
                page.wait_for_function(f"document.body.textContent.includes('={next(clicks)};')")

            click()
            return seconds(click, 21)
