// Files that the game master chooses: reading one as text, and keeping it in this browser.
import { decimal, say } from "viewer/words.js";

const STORE = "files";

/** A chosen file as `{file, text}`, which are its name and what it holds. */
export async function readText(file, megabytes) {
  if (file.size > megabytes * 2 ** 20) throw new Error(say("file.too-large", { name: file.name, limit: decimal(megabytes) }));
  try {
    return { file: file.name, text: new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()) };
  } catch {
    throw new Error(say("start.not-text", { name: file.name }));
  }
}

/** Files go in IndexedDB, because a large one would leave localStorage no room for receipts. */
function inStore(mode, act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("scenelog", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode);
      const request = act(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
      opening.result.close();
    };
  });
}

export const keptFile = (key) => inStore("readonly", (store) => store.get(key)).catch(() => undefined);

/** Keep a file, or with null forget it. False if the browser's storage is full or switched off. */
export const keepFile = (key, file) =>
  inStore("readwrite", (store) => (file ? store.put(file, key) : store.delete(key))).then(() => true, () => false);
