// Building elements. Text only ever goes in as text nodes, so users' words cannot become markup.

export const byId = (id) => document.getElementById(id);

/** `el("p.faint", {hidden: true}, "words")`. Children that are null, false or "" are left out. */
export function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (parts[0]?.constructor === Object) Object.assign(element, parts.shift());
  return fill(element, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** The narration's spans: pairs of a text and a tone. */
export const toned = (spans) => spans.map(([text, tone]) => (tone === "plain" ? text : el(`span.${tone}`, text)));

export const untoned = (spans) => spans.map(([text]) => text).join("");

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
