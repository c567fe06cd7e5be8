// Leaving a page. A button's answer and the stream can both send it away, and a second departure would cut the first short.
let leaving = false;

// The Back button can bring a page back as it was left.
addEventListener("pageshow", () => (leaving = false));

function once(depart) {
  if (!leaving) depart();
  leaving = true;
}

export const goTo = (address) => once(() => location.assign(address));
export const giveWayTo = (address) => once(() => location.replace(address));
export const reload = () => once(() => location.reload());
