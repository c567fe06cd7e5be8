// The page's sentences, from the catalogues in the reader's language. See rendering.py.

const { lang } = document.documentElement;
const words = new Map(Object.entries(JSON.parse(document.getElementById("words").textContent)));

export const has = (key) => words.has(key);

/** The parameter `count` picks among plural forms, and a doubled brace is a brace. A key that nobody has worded stands for itself. */
export function say(key, params = {}) {
  const forms = words.get(key) ?? [key];
  const form = forms[Math.min(Math.abs(params.count ?? 0), forms.length - 1)];
  return form.replace(/\{\{|\}\}|\{(\w+)\}/g, (found, name) => (name ? (params[name] ?? "") : found[0]));
}

/** The word for a `kind`, a `field`, an `outcome` or the like, or else its bare name. */
export const called = (group, name) => (has(`${group}.${name}`) ? say(`${group}.${name}`) : name.replace(/[-_]/g, " "));

/** The name of one of the game's own abilities, conditions or boosts in the reader's language. Any other stays as it is. */
export const translated = (name) => words.get(`text.${name}`)?.[0] ?? name;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// The story’s English is British, with no comma before "and".
export const listed = (names) => new Intl.ListFormat(lang === "en" ? "en-GB" : lang).format(names);

export const firstWorded = (...keys) => keys.filter(has).map((key) => say(key))[0];

/** A text as a search compares it, with no capitals or accents. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export const percent = (points) => (points / 100).toLocaleString(lang, { style: "percent" });

export const decimal = (number) => number.toLocaleString(lang, { maximumFractionDigits: 1 });

// The browser's own variant of the page's language knows if the day or the month comes first.
const locale = navigator.languages.find((one) => one.split("-")[0] === lang) ?? lang;

export const moment = (milliseconds, timeStyle = "short") => new Date(milliseconds).toLocaleString(locale, { dateStyle: "medium", timeStyle });

/** A date in the viewer's time zone. One that was recorded with no time of day is the same everywhere. */
export const day = (milliseconds, dateOnly = false, dateStyle = "full") =>
  new Date(milliseconds).toLocaleDateString(locale, { dateStyle, timeZone: dateOnly ? "UTC" : undefined });
