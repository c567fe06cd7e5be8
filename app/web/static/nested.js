// An ability or a list of consequences, which a form holds as text in the syntax of a typed line.
// Only the server reads that syntax. A text that nobody has changed stands for the very value that it was made from.
import { post } from "./api.js";

const values = new Map();

class Unread {
  constructor(text) {
    this.text = text;
  }
}

function written(value) {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (typeof value === "object") return `{${Object.entries(value).map(([key, inner]) => `${written(key)}:${written(inner)}`).join(", ")}}`;
  return /^[\p{L}\p{N}_+-]+$/u.test(value) ? String(value) : `"${value.replace(/["\\]/g, "\\$&")}"`;
}

export function textOf(value) {
  const text = written(value);
  values.set(text, value);
  return text;
}

/** What a text stands for, or a placeholder that `withTextsRead` replaces. */
export const valueOf = (text) => values.get(text) ?? new Unread(text);

/** The command with each changed text read, be it a whole field or an entry of one. */
export async function withTextsRead(command) {
  async function read(value, field) {
    if (value instanceof Unread) return (await post("nested", { do: command.do, field, text: value.text })).value;
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(await Promise.all(Object.entries(value).map(async ([key, inner]) => [key, await read(inner, field ?? key)])));
  }
  return read(command);
}
