"""A slow line on loopback: a relay that holds back everything that it carries."""

import asyncio
import contextlib
import threading
from urllib.parse import urlsplit


class Line:
    """`url` leads to the server through the relay. `cut` breaks the open connections."""

    def __init__(self, server_url, round_trip):
        self.server_port, self.delay = urlsplit(server_url).port, round_trip / 2
        self.loop, self.writers = asyncio.new_event_loop(), set()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)

    def __enter__(self):
        self.thread.start()
        listening = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.listener = asyncio.run_coroutine_threadsafe(listening, self.loop).result(10)
        self.url = f"http://127.0.0.1:{self.listener.sockets[0].getsockname()[1]}"
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._close(), self.loop).result(10)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def cut(self):
        for writer in list(self.writers):
            self.loop.call_soon_threadsafe(writer.transport.abort)

    async def _close(self):
        self.listener.close()
        self.cut()
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others, timeout=5)

    async def _relay(self, from_browser, to_browser):
        try:
            from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server_port)
        except OSError:
            return to_browser.close()
        self.writers |= {to_browser, to_server}
        await asyncio.gather(
            self._carry(from_browser, to_server), self._carry(from_server, to_browser)
        )
        self.writers -= {to_browser, to_server}
        return None

    async def _carry(self, reader, writer):
        def deliver(data):
            if not writer.is_closing():
                writer.write(data)

        with contextlib.suppress(OSError):
            while data := await reader.read(2**20):
                self.loop.call_later(self.delay, deliver, data)
        await asyncio.sleep(self.delay + 0.01)
        writer.close()
