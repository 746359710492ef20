"""A class on one server: `python -m benchmarks.classroom [seconds] [visitors]`. Linux only.

Each visitor changes a control every 2 s and turns to another page every 30 s. The server starts
cold, on loopback, and every request counts, the first ones too.
"""

import asyncio
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.timing import ms, print_table
from benchmarks.visitor import Visitor, connection
from tests.browser.driver import server
from ui.shell.menu import TOPICS

PAUSE_SECONDS = 2.0
CHANGES_A_PAGE = 15


async def attend(url: str, seat: int, seconds: float, times: dict[str, list[float]]) -> list[str]:
    rng = np.random.default_rng(seat)
    await asyncio.sleep(rng.uniform(0, PAUSE_SECONDS))
    async with connection(url) as socket:
        visitor, start = Visitor(socket, rng), time.monotonic()
        for turn in range(int(seconds / PAUSE_SECONDS)):
            stem = TOPICS[(seat + (turn + seat) // CHANGES_A_PAGE) % len(TOPICS)].stem
            action = visitor.change_a_control() if stem == visitor.stem else visitor.open(stem)
            times[stem].append(await asyncio.wait_for(action, 60))
            await asyncio.sleep(start + (turn + 1) * PAUSE_SECONDS - time.monotonic())
    return visitor.errors


async def watch_memory(pid: int, seconds: float) -> list[int]:
    """The server's resident megabytes, at ten even moments."""
    samples = []
    for _ in range(10):
        await asyncio.sleep(seconds / 10)
        status = Path(f"/proc/{pid}/status").read_text()
        samples.append(int(status.split("VmRSS:")[1].split()[0]) // 1024)
    return samples


async def main(seconds: float = 600, visitors: float = 40) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    with server() as (url, process):
        memory = asyncio.create_task(watch_memory(process.pid, seconds))
        seats = (attend(url, seat, seconds, times) for seat in range(int(visitors)))
        errors = [error for found in await asyncio.gather(*seats) for error in found]
        megabytes = await memory
    times["all"] = [seconds for page in times.values() for seconds in page]
    print_table(
        ["page", "requests", "median ms", "95th percentile ms", "slowest ms"],
        ([stem, len(t), *map(ms, np.quantile(t, [0.5, 0.95, 1]))] for stem, t in times.items()),
    )
    print(f"\nMemory, MB: {megabytes}\nErrors: {len(errors)}", *errors[:10], sep="\n")


if __name__ == "__main__":
    asyncio.run(main(*map(float, sys.argv[1:])))
