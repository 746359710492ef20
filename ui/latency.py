"""Takes a fixed 40 ms out of every rerun."""

import contextlib
import gc
import socket
from functools import cache


@cache
def send_without_delay() -> None:
    """Turn off Nagle's algorithm on the server's sockets; later connections inherit that.

    Streamlit opens its listener without a protocol number, so asyncio does not set TCP_NODELAY,
    and a run's last messages wait for a delayed acknowledgement. No option reaches the listener.
    """
    for found in gc.get_objects():
        if type(found) is socket.socket:
            with contextlib.suppress(OSError):  # closed, or not TCP
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
