// Talking to the server. Addresses are relative to the page, whose own address holds the token.

export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export function address(path, query = {}) {
  const scene = new URLSearchParams(location.search).get("scene");
  const given = Object.entries({ scene, ...query }).filter(([, value]) => value !== null);
  return `api/${path}?${new URLSearchParams(given)}`;
}

async function call(url, options) {
  let response, body;
  try {
    response = await fetch(url, options);
    body = await response.json();
  } catch {
    throw new Refusal({ code: "unreachable", message: "the table cannot be reached. Try again in a moment." });
  }
  if (!response.ok) throw new Refusal(body.error);
  return body;
}

export const get = (path, query) => call(address(path, query));

export const post = (path, body) =>
  call(address(path), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
