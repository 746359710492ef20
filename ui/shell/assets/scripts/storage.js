// What this tab keeps: small records in sessionStorage, and pastes and files in IndexedDB.
//
// IndexedDB is shared by all tabs and outlives them. So each tab seals its data with a key of its
// own, which lies in sessionStorage and ends with the tab. Where storage is denied or full, memory
// still serves until the next reload.

const WEEK = 7 * 24 * 3600 * 1000; // the sealed data of closed tabs are deleted after this
const inMemory = new Map();

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`riskscope:${name}`));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.setItem(`riskscope:${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

const randomBytes = (count) => crypto.getRandomValues(new Uint8Array(count));
export const randomName = () => [...randomBytes(12)].map((byte) => byte.toString(16).padStart(2, "0")).join("");

const self = recall("tab") ?? { name: randomName(), secret: [...randomBytes(32)] };
const lasting = remember("tab", self);
// Browsers offer encryption on HTTPS and on localhost only.
const cipher = crypto.subtle?.importKey("raw", new Uint8Array(self.secret), "AES-GCM", false, ["encrypt", "decrypt"]);
const crypt = async (way, iv, bytes) => cipher ? crypto.subtle[way]({ name: "AES-GCM", iv }, await cipher, bytes) : bytes;

const outcome = (request) => new Promise((resolve, reject) =>
  Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));
let database;

// Makes one request of the store. Its result is undefined where storage is denied.
async function stored(request) {
  if (!lasting) return undefined;
  try {
    database ??= outcome(Object.assign(indexedDB.open("riskscope"), {
      onupgradeneeded: ({ target }) => target.result.createObjectStore("data").createIndex("time", "time"),
    }));
    return await outcome(request((await database).transaction("data", "readwrite").objectStore("data")));
  } catch {
    return undefined;
  }
}

export const isKept = async (name) => inMemory.has(name) || await stored((store) => store.count(`${self.name} ${name}`)) > 0;

export async function keep(name, blob) {
  const reading = blob.arrayBuffer(); // at once, as a file on disk may change
  inMemory.set(name, reading);
  const iv = randomBytes(12), sealed = await crypt("encrypt", iv, await reading);
  if (inMemory.get(name) === reading) await stored((store) => store.put({ iv, sealed, time: Date.now() }, `${self.name} ${name}`));
}

export async function fetchKept(name) {
  if (inMemory.has(name)) return new Blob([await inMemory.get(name)]);
  const found = await stored((store) => store.get(`${self.name} ${name}`));
  return found && new Blob([await crypt("decrypt", found.iv, found.sealed)]);
}

// Only what this page load has kept: a duplicated tab shares the rest with its original.
export function discardAllBut(needed) {
  for (const name of [...inMemory.keys()].filter((name) => !needed.has(name))) {
    inMemory.delete(name);
    stored((store) => store.delete(`${self.name} ${name}`));
  }
}

async function sweep() {
  const old = await stored((store) => store.index("time").getAllKeys(IDBKeyRange.upperBound(Date.now() - WEEK)));
  for (const key of old ?? []) if (!key.startsWith(self.name)) stored((store) => store.delete(key));
}
sweep();
