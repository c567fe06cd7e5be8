// A replay file holds its page once in each language. This unpacks the one that the address names, or the first.

const pages = [...document.querySelectorAll("template[lang]")];
const page = pages.find(({ lang }) => lang === new URLSearchParams(location.search).get("lang")) ?? pages[0];

document.documentElement.lang = page.lang;
document.body.prepend(page.content);

// These modules look for the page's parts as they load.
const [{ Viewer }, { openReplay }] = await Promise.all([import("viewer/viewer.js"), import("viewer/replay.js")]);
const replay = await openReplay(page.lang);
new Viewer(replay).begin(replay.last);
