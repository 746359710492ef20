"""Two settings of the server's process that keep reruns quick."""

import contextlib
import gc
import socket
from functools import cache


@cache
def tune() -> None:
    _send_without_delay()
    # By default a class sets off a full collection, a pause of 0.2 s, every few seconds.
    gc.set_threshold(20_000)


def make_room() -> None:
    """Before a large file is read: free the files of ended sessions, which lie in cycles."""
    gc.collect()


def _send_without_delay() -> None:
    """Turn off Nagle's algorithm on the server's sockets; later connections inherit that.

    Streamlit opens its listener without a protocol number, so asyncio does not set TCP_NODELAY,
    and a run's last messages wait for a delayed acknowledgement. No option reaches the listener.
    """
    for found in gc.get_objects():
        if type(found) is socket.socket:
            with contextlib.suppress(OSError):  # closed, or not TCP
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
