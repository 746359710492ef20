"""Two settings of the server's process that keep reruns quick."""

import contextlib
import gc
import socket

import streamlit as st


def tune() -> None:
    send_without_delay(st.get_option("server.port"))
    # By default a class sets off a full collection, a pause of 0.2 s, every few seconds.
    gc.set_threshold(20_000)


def send_without_delay(port: int) -> None:
    """Turn off Nagle's algorithm on the listener, whose connections inherit that.

    Streamlit opens its listener without a protocol number, so asyncio does not set TCP_NODELAY,
    and a run's last messages wait for a delayed acknowledgement. No option reaches the listener.
    """
    for found in gc.get_objects():
        if type(found) is socket.socket and found.family in (socket.AF_INET, socket.AF_INET6):
            with contextlib.suppress(OSError):  # closed, or not TCP
                if found.getsockname()[1] == port:
                    found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
