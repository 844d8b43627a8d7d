const box = document.querySelector(".search");
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const places = [...document.querySelectorAll(".place")].map((place) => ({
  name: plain(place.firstElementChild.textContent),
  parts: [place],
}));
const byId = new Map(places.map((place) => ["#" + place.parts[0].id, place]));
for (const link of document.querySelectorAll(".search ~ .scroll a")) {
  byId.get(link.getAttribute("href"))?.parts.push(link.closest("tr"));
}
const input = box.querySelector("input");
function narrow() {
  const wanted = plain(input.value);
  const found = places.filter(({ name, parts }) => {
    for (const part of parts) part.hidden = !name.includes(wanted);
    return name.includes(wanted);
  });
  box.querySelector("output").value = wanted ? `${found.length} of ${places.length}` : "";
}
const start = box.previousElementSibling; // the box itself is sticky, so it never leaves the screen
input.addEventListener("input", () => {
  narrow();
  start.scrollIntoView();
});
// A link to a job that the search has hidden must still lead to it.
addEventListener("click", ({ target }) => {
  if (byId.get(target.closest("a")?.getAttribute("href"))?.parts[0].hidden) {
    input.value = "";
    narrow();
  }
});
box.hidden = false;
