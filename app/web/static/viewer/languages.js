// Changing the page's language.

/** A link to another language leads to the scene, night and step that the address has when it is followed. */
export function keepPlaceInLanguages() {
  for (const link of document.querySelectorAll(".languages a")) {
    link.onclick = link.onpointerdown = () => {
      const address = new URL(location);
      address.searchParams.set("lang", link.lang);
      link.href = address;
    };
  }
}
