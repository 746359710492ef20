// Messages to ui/shell/tab.py, one at a time. The reply is the run that names a message's stamp.

import { connected, idle, pause } from "./dom.js";

const PATIENCE = 1500; // milliseconds with an idle server, before a message counts as lost
let latest, trigger, waiting = null, queue = Promise.resolve(), count = Date.now();

// Takes the data that end each run.
export function hear({ data, setTriggerValue }) {
  [latest, trigger] = [data, setTriggerValue];
  if (!waiting) return;
  if (data.answers === waiting.stamp) waiting.resolve(data);
  else if (data.session !== waiting.session || data.page !== waiting.page) waiting.reject(new Error("overtaken"));
  else return;
  waiting = null;
}

export function ask(message) {
  const { session, page } = latest;
  const reply = queue.then(() => new Promise((resolve, reject) => {
    waiting = { stamp: ++count, session, page, resolve, reject };
    deliver(waiting, { ...message, page, stamp: count });
  }));
  queue = reply.catch(() => {});
  return reply;
}

// Streamlit drops a message whose run is superseded before it starts, so repeat until answered.
async function deliver(request, message) {
  let quiet = Infinity;
  const patience = PATIENCE + JSON.stringify(message).length / 100; // allows a line of 1 Mbit/s
  while (waiting === request) {
    if (!connected()) {
      waiting = null;
      return request.reject(new Error("offline"));
    }
    if (quiet > patience) {
      trigger("message", message);
      quiet = 0;
    }
    await pause(100);
    quiet = idle() ? quiet + 100 : 0;
  }
}
