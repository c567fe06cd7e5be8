// JSON in the browser's storage, which may be full or switched off. `storage` is "localStorage" or "sessionStorage".

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const storedKeys = (storage) => attempt(() => Object.keys(window[storage])) ?? [];

export const load = (storage, key) => attempt(() => JSON.parse(window[storage].getItem(key)));

/** Store a value under a key, or with null remove it. */
export const save = (storage, key, value) =>
  attempt(() => (value === null ? window[storage].removeItem(key) : window[storage].setItem(key, JSON.stringify(value))));
