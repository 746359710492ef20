"""A visitor without a browser, who speaks Streamlit's websocket protocol."""

import json
import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol


def connection(url: str) -> connect:
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    return connect(address, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None)


@dataclass
class Visitor:
    socket: ClientConnection
    rng: np.random.Generator
    stem: str = ""
    query: str = ""
    errors: list[str] = field(default_factory=list)
    sliders: dict[str, dict[str, Any]] = field(default_factory=dict)
    examples: Any = None

    async def open(self, stem: str) -> float:
        self.stem, self.query = stem, ""
        return await self.rerun()

    async def change_a_control(self) -> float:
        """Move a slider to anywhere on its track or, on a page with none, pick an example."""
        if not self.sliders:
            choice = str(self.rng.choice(list(self.examples.options)))
            return await self.rerun(WidgetState(id=self.examples.id, string_value=choice))
        identity = str(self.rng.choice(list(self.sliders)))
        slider, share = self.sliders[identity], self.rng.random()
        low, high = slider["low"], slider["high"]
        value = low * math.pow(high / low, share) if slider["log"] else low + (high - low) * share
        move = {"text": str(round(value) if slider["integer"] else value), "stamp": share}
        return await self.rerun(WidgetState(id=identity, json_value=json.dumps({"move": move})))

    async def rerun(self, *changed: WidgetState) -> float:
        """Seconds from the request to the end of the script's messages."""
        request = BackMsg()
        request.rerun_script.page_name = self.stem
        request.rerun_script.query_string = self.query
        request.rerun_script.widget_states.widgets.extend(changed)
        self.sliders = {}
        start = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
            kind = message.WhichOneof("type")
            if kind == "script_finished":
                return time.perf_counter() - start
            if kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "delta":
                self._notice(message.delta.new_element)

    def _notice(self, element: Any) -> None:
        kind = element.WhichOneof("type")
        if kind == "exception" or (kind == "alert" and element.alert.format == Alert.ERROR):
            self.errors.append(f"{self.stem}?{self.query}: {element.alert.body or 'exception'}")
        elif kind == "selectbox" and (element.selectbox.label == "Example" or not self.examples):
            self.examples = element.selectbox
        elif kind == "bidi_component" and '"kind": "slider"' in element.bidi_component.json[:30]:
            self.sliders[element.bidi_component.id] = json.loads(element.bidi_component.json)
