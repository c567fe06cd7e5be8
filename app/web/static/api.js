// Talking to the server. Addresses are relative to the page, whose own address names its seat.
import { say } from "viewer/words.js";

const PATIENCE_MS = 10_000;
const LONGEST_PAUSE_MS = 8_000;

export class Refusal extends Error {
  constructor({ code, message, params = {} }, status = 0) {
    super(message);
    Object.assign(this, { code, params, status });
  }
}

/** A page names the scene that it shows, so that nothing it sends can reach one that has taken its place. */
export function address(path, query = {}) {
  const scene = document.querySelector("main").dataset.scene ?? null;
  const given = Object.entries({ scene, ...query }).filter(([, value]) => value !== null);
  return `${path}?${new URLSearchParams(given)}`;
}

async function call(path, { query, patience = PATIENCE_MS }, request) {
  const wait = new AbortController();
  const timer = setTimeout(() => wait.abort(), patience);
  let response, body;
  try {
    response = await fetch(address(`api/${path}`, query), { ...request, signal: wait.signal });
    body = await response.json();
  } catch {
    // Told below, like a proxy's own page of excuses.
  } finally {
    clearTimeout(timer);
  }
  if (body && response.ok) return body;
  if (body?.error?.code) throw new Refusal(body.error, response.status);
  throw new Refusal({ code: "unreachable", message: say("unreachable") });
}

/** Refusals are worded for a form, unless they may be about a line or a file that the person wrote. */
function wording({ line, text, files, command, commands } = {}) {
  return (line ?? text ?? files) === undefined ? { "Scenelog-Form": encodeURIComponent((command ?? commands?.[0])?.do ?? "form") } : {};
}

export const get = (path, query, options = {}) => call(path, { query, ...options }, { headers: wording() });

export const post = (path, body, options = {}) =>
  call(path, options, { method: "POST", headers: { "Content-Type": "application/json", ...wording(body) }, body: JSON.stringify(body) });

// crypto.randomUUID is missing on plain http.
export const randomHex = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * Post a body that has a `request` id until its fate is known. Once a try has gone unanswered it may have
 * landed, so `doubt` is called, and a busy server settles nothing. `heard` may bring the answer another way.
 */
export async function deliver(path, body, { query, doubt, unanswered = false, heard = new Promise(() => {}) }) {
  for (let pause = 500; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await Promise.race([heard, post(path, body, { query })]);
    } catch (error) {
      unanswered ||= error.code === "unreachable";
      if (!unanswered || ![0, 429, 503].includes(error.status)) throw error;
    }
    doubt();
    const answer = await Promise.race([heard, new Promise((wake) => setTimeout(wake, pause))]);
    if (answer) return answer;
  }
}
