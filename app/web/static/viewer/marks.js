// The bars and tracks that the narration writes in characters, for a terminal. A page draws them, as base.css says.

// Users' own words come in other tones, and stay as they were written.
const TONES = ["good", "bad", "notice", "faint"];
const ONE_MARK_REPEATED = /^([█·●○✗▲▼■□])\1*$/;

export const isMarks = ([text, tone]) => TONES.includes(tone) && ONE_MARK_REPEATED.test(text);

/** The figures beside a track say the same, so a screen reader is spared it. */
export function drawMarks(spans) {
  const track = Object.assign(document.createElement("span"), { className: "track", ariaHidden: "true" });
  for (const [text, tone] of spans) {
    for (const mark of text) Object.assign(track.appendChild(document.createElement("i")).dataset, { mark, tone });
  }
  return track;
}
