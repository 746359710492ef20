"""Many visitors, on loopback: `python -m benchmarks.load [part ...] [--beside CLONE]`.

With --beside, each part also runs on another checkout, such as one of commit 7208654. Linux only.
"""

import argparse
import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from benchmarks.timing import ms, print_table
from benchmarks.visitor import Visitor, connection
from tests.browser import driver

Seat = Callable[[Visitor, int], Awaitable[list[float]]]

LINK = "shrinkage"
SECONDS_BETWEEN_DRAGS, SECONDS_A_DRAG = 10.0, 1.5
SECONDS_BETWEEN_CHANGES, CHANGES_A_PAGE = 2.0, 15
COSTLY = {"factors": "\n".join(f"x{i}: 0 to 1" for i in range(18)), "model": "quadratic"}
COSTLY |= {"criterion": "E", "runs": "500"}


async def attend(url: str, visitors: int, seat: Seat) -> list[float]:
    """The times of every request of every visitor."""

    async def one(number: int) -> list[float]:
        async with connection(url) as socket:
            visitor = Visitor(socket, np.random.default_rng(number))
            times = await asyncio.wait_for(seat(visitor, number), 900)
        for error in visitor.errors[:1]:
            print("A visitor met an error:", error)
        return times

    return [t for times in await asyncio.gather(*map(one, range(visitors))) for t in times]


async def arrival(url: str, root: Path, visitors: int, seconds: float) -> list[float]:
    """Everybody opens one link, as soon as the server says that it is ready."""

    async def seat(visitor: Visitor, number: int) -> list[float]:
        return [await visitor.open(LINK)]

    return await attend(url, visitors, seat)


async def lecture(url: str, root: Path, visitors: int, seconds: float) -> list[float]:
    """Everybody is on one link, and drags its first slider now and then."""

    async def seat(visitor: Visitor, number: int) -> list[float]:
        await asyncio.sleep(visitor.rng.uniform(0, SECONDS_BETWEEN_DRAGS))
        await visitor.open(LINK)
        times, end = [], time.monotonic() + seconds
        await asyncio.sleep(SECONDS_BETWEEN_DRAGS)
        while time.monotonic() < end:
            times += await visitor.drag(SECONDS_A_DRAG)
            await asyncio.sleep(SECONDS_BETWEEN_DRAGS - SECONDS_A_DRAG)
        return times

    return await attend(url, visitors, seat)


async def classroom(url: str, root: Path, visitors: int, seconds: float) -> list[float]:
    """Visitors are spread over all pages. Each changes a control often, and turns the page."""
    stems = sorted(path.stem for path in (root / "pages").glob("*.py") if path.stem != "home")

    async def seat(visitor: Visitor, number: int) -> list[float]:
        await asyncio.sleep(visitor.rng.uniform(0, SECONDS_BETWEEN_CHANGES))
        times, start = [], time.monotonic()
        for turn in range(int(seconds / SECONDS_BETWEEN_CHANGES)):
            stem = stems[(number + (turn + number) // CHANGES_A_PAGE) % len(stems)]
            stays = stem == visitor.stem
            times.append(await (visitor.change_a_control() if stays else visitor.open(stem)))
            await asyncio.sleep(start + (turn + 1) * SECONDS_BETWEEN_CHANGES - time.monotonic())
            if time.monotonic() > start + 2 * seconds:
                break
        return times

    return await attend(url, visitors, seat)


async def alone(url: str, root: Path, visitors: int, seconds: float) -> list[float]:
    """One visitor's reruns on a quiet server."""

    async def seat(visitor: Visitor, number: int) -> list[float]:
        await visitor.open(LINK)
        return [await visitor.change_a_control() for _ in range(60)]

    return await attend(url, 1, seat)


async def neighbour(url: str, root: Path, visitors: int, seconds: float) -> list[float]:
    """The same, beside a visitor who has opened a very costly link."""
    async with connection(url) as socket:
        other = Visitor(socket, np.random.default_rng(), "experiment", urlencode(COSTLY))
        solving = asyncio.create_task(other.rerun())
        await asyncio.sleep(6)
        times = await alone(url, root, visitors, seconds)
        if solving.done():
            print("The costly link ended early.")
        solving.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await solving
    return times


PARTS = {arrival: 40, lecture: 200, classroom: 80, alone: 1, neighbour: 1}


def rows(asked: argparse.Namespace) -> Iterable[list[object]]:
    for part, usual in PARTS.items():
        if asked.parts and part.__name__ not in asked.parts:
            continue
        for root in filter(None, [driver.ROOT, asked.beside]):
            visitors = asked.visitors or usual
            with driver.server(cwd=root) as (url, process):
                times = asyncio.run(part(url, root, visitors, asked.seconds))
                memory = f"{driver.megabytes(process):.0f}"
            quantiles = map(ms, np.quantile(times, [0.5, 0.95, 1]))
            yield [part.__name__, root.name, visitors, len(times), *quantiles, memory]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in PARTS))
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--visitors", type=int)
    parser.add_argument("--seconds", type=float, default=60)
    header = ["part", "checkout", "visitors", "requests", "median ms", "95th percentile ms"]
    print_table([*header, "slowest ms", "memory MB"], rows(parser.parse_args()))
