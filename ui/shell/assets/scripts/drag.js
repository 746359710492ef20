// A drag keeps one request in flight, and then sends only its latest position.

import { element } from "./dom.js";

export const figures = new Map();
let on = false, busy = false, waiting = null, send = null;

export const dragging = () => on;

export function dragTo(move) {
  on = true;
  ask(move);
}

export function endDrag() {
  [on, busy, waiting] = [false, false, null];
}

function ask(move) {
  waiting = busy ? move : null;
  if (busy || !move) return;
  busy = true;
  send?.("move", move);
}

// Lays a drag's sentences and figures over the page's own, or with nothing takes them away.
function overlay(frame) {
  for (const sentence of document.querySelectorAll(".rs-preview")) sentence.remove();
  for (const place of ["answer", "model"].filter((place) => frame?.[place])) {
    const sentence = element("p", { className: "rs-preview", innerHTML: frame[place] });
    document.querySelector(`.st-key-${place}`)?.append(sentence);
  }
  for (const [id, figure] of figures) figure.show(frame?.figures[id]);
}

// Called at the end of every run, and alone during a drag.
export function receive({ data, setStateValue }) {
  [send, busy] = [setStateValue, false];
  ask(waiting);
  if (data.preview ? on : !on) overlay(data.preview);
}
