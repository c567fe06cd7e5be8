// The compressed pieces of a replay file. See packets.py, which writes them.

const opened = new Map();

/** A packet's `contents`, and `value(place)`, which gives what a number in them points at. */
export function openPacket(name) {
  if (!opened.has(name)) opened.set(name, inflate(document.querySelector(`[data-packet="${name}"]`).textContent));
  return opened.get(name);
}

async function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  const { pool, contents } = await new Response(stream).json();

  function value(place) {
    const { 0: whole, items, fields } = pool[place];
    if (fields) return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, value(field)]));
    return items ? items.map(value) : whole;
  }

  return { contents, value };
}
