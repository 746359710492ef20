// The browser's history, with a record of the view behind each entry.
//
// A record holds `page`, `query`, `snapshot` and `drafts`, and the run that it came from.

import { randomName, recall, remember } from "./storage.js";

const MOST_RECORDS = 50; // as many entries as a browser's history holds
const { records, newest } = recall("history") ?? { records: {}, newest: {} };
const push = history.pushState.bind(history), replace = history.replaceState.bind(history);

// Streamlit adds an entry whenever the query changes, at times under the previous page's path.
// Let it add one for a new page. The query is written below, once a run has ended.
history.pushState = (state, title, url) => {
  if (new URL(url, location.href).pathname !== location.pathname) push(state, title, url);
};
history.replaceState = () => {};

function address(query) {
  const embedding = [...new URLSearchParams(location.search)].filter(([name]) => name.startsWith("embed"));
  const whole = [query, `${new URLSearchParams(embedding)}`].filter(Boolean).join("&");
  return whole ? `${location.pathname}?${whole}` : location.pathname;
}

export const recordHere = () => records[history.state?.record];
export const newestRecord = (page) => records[newest[page]];
export const allRecords = () => Object.values(records);
export const saveRecords = () => remember("history", { records, newest });
export const addEntry = () => push(null, "", location.href);

export function writeRecord(record) {
  const name = history.state?.record ?? randomName(), url = address(record.query);
  if (!history.state?.record || url !== location.pathname + location.search) replace({ record: name }, "", url);
  delete records[name];
  records[(newest[record.page] = name)] = record;
  const spare = Object.keys(records).filter((name) => newest[records[name].page] !== name);
  for (const name of spare.slice(0, -MOST_RECORDS)) delete records[name];
  saveRecords();
}
