// Turns and rotates the pages of a student's work, and pins comments to them.

const viewer = document.querySelector(".viewer");
const chooser = viewer?.querySelector("select");
const pages = [...(viewer?.querySelectorAll(".page") ?? [])];
const pins = document.querySelector("#pins");

function showPage(index) {
  if (!pages[index]) return false;
  chooser.selectedIndex = index;
  pages.forEach((page, at) => (page.hidden = at !== index));
  if (viewer.getBoundingClientRect().top < 0) viewer.scrollIntoView();
  // The following page is fetched only once the marker has stayed, so that it never delays the next answer.
  const fetchNext = () => pages[index + 1]?.querySelector("img")?.setAttribute("loading", "eager");
  whenLoaded(pages[index], () => setTimeout(fetchNext, 500));
  return true;
}

function whenLoaded(page, action) {
  const picture = page.querySelector("img");
  if (!picture || (picture.complete && picture.naturalWidth)) action();
  else picture.addEventListener("load", action, { once: true });
}

// Corrections are sent one after another, so that the last page is the one that is kept.
let remembering = Promise.resolve();

function turnTo(index) {
  if (!showPage(index) || !viewer.dataset.remember) return;
  const body = new URLSearchParams({ page: pages[index].dataset.page });
  const send = () => fetch(viewer.dataset.remember, { method: "POST", body, keepalive: true });
  const tell = (response) => {
    const kept = response?.status === 204;
    viewer.querySelector("[data-basis]").textContent = kept ? "Remembered for this answer" : "Not remembered";
  };
  remembering = remembering.then(send).then(tell, () => tell(null));
}

function rotate() {
  const sheet = pages[chooser.selectedIndex].querySelector(".sheet");
  if (!sheet) return;
  const turn = (Number(sheet.dataset.angle ?? 0) + 90) % 360;
  const [width, height] = [sheet.offsetWidth, sheet.offsetHeight];
  const scale = turn % 180 ? Math.min(1, sheet.parentNode.offsetWidth / height) : 1;
  sheet.dataset.angle = turn;
  Object.assign(sheet.style, { rotate: `${turn}deg`, scale, marginBlock: turn % 180 ? `${(width * scale - height) / 2}px` : 0 });
  sheet.style.setProperty("--upright", `${-turn}deg`);
}

function field(row, name) {
  return row.querySelector(`[name=pin_${name}]`);
}

function pagesOf(row) {
  return document.querySelectorAll(`[data-page="${CSS.escape(field(row, "page").value)}"]`);
}

function drawPins() {
  for (const old of document.querySelectorAll(".sheet .pin")) old.remove();
  [...pins.children].forEach((row, at) => {
    row.querySelector(".pin").textContent = at + 1;
    for (const page of pagesOf(row)) {
      const pin = Object.assign(document.createElement("span"), { className: "pin", textContent: at + 1 });
      Object.assign(pin.style, { left: `${100 * field(row, "x").value}%`, top: `${100 * field(row, "y").value}%` });
      pin.title = field(row, "text").value;
      pin.addEventListener("click", () => field(row, "text").focus());
      page.querySelector(".sheet")?.append(pin);
    }
  });
}

// A pin that has no text yet moves to the new place.
function addPin(picture, x, y) {
  let row = [...pins.children].find((each) => !field(each, "text").value);
  row ??= pins.appendChild(document.querySelector("#new-pin").content.firstElementChild.cloneNode(true));
  field(row, "page").value = picture.closest(".page").dataset.page;
  field(row, "x").value = Math.min(Math.max(x, 0), 1).toFixed(4);
  field(row, "y").value = Math.min(Math.max(y, 0), 1).toFixed(4);
  drawPins();
  field(row, "text").focus();
}

addEventListener("click", ({ target, offsetX, offsetY }) => {
  const row = target.closest(".pinned");
  if (target.closest("[data-turn]")) turnTo(chooser.selectedIndex + Number(target.dataset.turn));
  else if (target.closest("[data-rotate]")) rotate();
  else if (pins && target.matches(".sheet img")) addPin(target, offsetX / target.offsetWidth, offsetY / target.offsetHeight);
  else if (row && target.matches(".pin")) {
    const [page] = pagesOf(row);
    showPage(pages.indexOf(page));
    page?.scrollIntoView();
  } else if (row && target.matches("[data-unpin]")) {
    field(row, "text").dispatchEvent(new Event("input", { bubbles: true }));
    row.remove();
    drawPins();
  }
  // Enter must go on saving the mark, and not press this button again.
  if (target.closest(".toolbar button")) target.closest("button").blur();
});

for (const picture of document.querySelectorAll(".sheet img")) {
  const fail = () => {
    picture.closest(".page").querySelector(".notice").hidden = false;
    picture.hidden = true;
  };
  picture.addEventListener("error", fail);
  if (picture.loading !== "lazy" && picture.complete && !picture.naturalWidth) fail();
}

if (pins) drawPins();
if (viewer) {
  const page = pages[chooser.selectedIndex];
  chooser.addEventListener("change", () => (turnTo(chooser.selectedIndex), chooser.blur()));
  showPage(chooser.selectedIndex);
  whenLoaded(page, () => {
    const { top, height } = page.getBoundingClientRect();
    const heading = top + height * viewer.dataset.depth;
    if (Number(viewer.dataset.depth) && heading > innerHeight * 0.6) scrollBy(0, heading - 120);
  });
}
