"""Long solves run in worker processes, share a job, queue, and stop when nobody waits."""

import asyncio
import gc
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import InputError
from tests.app import (
    assert_script_reproduces,
    assert_sound,
    errors,
    load,
    shown,
    visit,
    visit_opened,
)
from ui.shell import TOPICS, cache, calculations, holdings, startup, workers


class GaveUp(Exception):
    pass


def ignore(job, place):
    pass


@pytest.fixture(scope="module")
def pool():
    return workers.Pool(1)


def test_the_result_and_the_error_come_from_another_process(pool):
    def refuse(progress):
        raise InputError("n", "is too small", 3)

    assert pool.solve("pid", lambda progress: os.getpid(), (), {}, ignore) != os.getpid()
    with pytest.raises(InputError, match="too small at position 4"):
        pool.solve("error", refuse, (), {}, ignore)


def test_one_question_is_one_job_and_another_waits_its_turn(pool, tmp_path):
    go, places, shares = tmp_path / "go", set(), set()

    def until_told(progress):
        while not go.exists():
            progress(0.5)
            time.sleep(0.01)
        return time.time_ns()

    def queued(job, place):
        places.add(place)
        if 0.5 in shares:
            go.touch()

    with ThreadPoolExecutor() as threads:
        same = ("same", until_told, (), {}, lambda job, place: shares.add(job.done))
        both = [threads.submit(pool.solve, *same) for _ in range(2)]
        while not shares:
            time.sleep(0.01)
        assert pool.solve("other", lambda progress: 7, (), {}, queued) == 7
    assert both[0].result() == both[1].result() and 1 in places


def test_abandoned_work_is_stopped_even_if_it_never_reports_again(pool):
    def endless(progress):
        progress(0.5)
        time.sleep(3600)

    def leave(job, place):
        if job.done:
            raise GaveUp

    with pytest.raises(GaveUp):
        pool.solve("endless", endless, (), {}, leave)
    assert pool.solve("next", lambda progress: 1, (), {}, ignore) == 1 and not pool.jobs


@pytest.mark.parametrize("stem", [entry.stem for entry in TOPICS])
def test_every_page_gives_the_same_answer_through_a_worker(stem, monkeypatch):
    here = shown(visit(stem)).sentence
    monkeypatch.setattr(cache, "SHARED", cache.Cache(512, 2**28))

    def in_a_worker(page, key, function, args, kwargs, bar):
        return workers.POOL.solve(key, function, args, kwargs, ignore)

    monkeypatch.setattr(calculations.Calculations, "_solve", in_a_worker)
    app = visit_opened(stem)
    assert shown(app).sentence == here
    assert_sound(app)
    assert_script_reproduces(app)


def test_work_past_the_cap_is_refused(monkeypatch):
    monkeypatch.setattr(calculations, "WORK_SECONDS", 0.2)
    factors = "\n".join(f"x{i}: 0 to 1" for i in range(15))
    page = shown(visit("experiment", factors=factors, runs=300, effort=4))
    assert "over the 0.2 s" in page.problems[0] and not page.sentence


def test_a_result_that_many_want_at_once_is_computed_once():
    shared, calls, all_here = cache.Cache(9, 2**20), [], threading.Barrier(8)

    def fetch(_):
        all_here.wait()
        return shared.fetch("key", lambda: calls.append(time.sleep(0.2)) or 5)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(fetch, range(8))) == [5] * 8 and len(calls) == 1


def test_data_past_the_servers_cap_are_refused_and_those_admitted_stay(monkeypatch):
    def bring(rows):
        table = "\n".join(["x", *map(str, range(rows))]).replace("0\n", ".5\n").encode()
        return load(visit("home"), "bandwidth", {"data.source": "upload", "data": table}).run()

    first = bring(2000)
    monkeypatch.setattr(holdings, "CAP_BYTES", holdings.EXPANSION * 10**4)
    second = bring(20_000)
    assert "no room" in shown(second).problems[0] and not shown(second).view.files
    assert shown(first.run()).sentence and not errors(first)


def test_start_up_makes_only_the_servers_own_sockets_send_without_delay(monkeypatch):
    def immediate(each):
        return bool(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))

    async def start():
        async with startup.warmed(None):
            gc.unfreeze()

    with socket.create_server(("127.0.0.1", 0)) as ours, socket.socket() as other:
        options = {"server.port": ours.getsockname()[1], "server.headless": True}
        monkeypatch.setattr("streamlit.get_option", options.__getitem__)
        monkeypatch.setattr(startup, "TOPICS", [])
        asyncio.run(start())
        with socket.create_connection(ours.getsockname()), ours.accept()[0] as later:
            assert immediate(ours) and immediate(later) and not immediate(other)
