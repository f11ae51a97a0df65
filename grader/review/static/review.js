// Keys, the running score, and a warning before typed marks are lost. Every form also works without this.

let unsaved = document.querySelector("[data-unsaved]") !== null;
let sending = false;

addEventListener("input", (event) => {
  unsaved ||= event.target.form?.method === "post";
  showScore();
});
addEventListener("submit", (event) => {
  if (sending) event.preventDefault();
  sending = true;
  unsaved = false;
});
addEventListener("pageshow", () => (sending = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

addEventListener("keydown", (event) => {
  const { target, key } = event;
  const typing = target.matches("textarea, select, input:not([type=checkbox])");
  const command = event.ctrlKey || event.metaKey;
  if (event.isComposing || event.altKey) return;
  if (key === "Escape") return target.blur();

  let control;
  if (key === "Enter" && target.form && (command || target.dataset.submit)) {
    control = target.form.querySelector(command ? "button" : `button[value=${target.dataset.submit}]`);
  } else if (key === "Enter" ? !typing && !target.matches("a, button, summary") : !typing && !command) {
    control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  }
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  if (control.matches("a, button, [type=checkbox]")) return control.click();
  control.focus();
  if (control.matches("input")) control.select();
  else control.selectionStart = control.value.length;
});

function showScore() {
  const form = document.querySelector("form[data-possible]");
  if (!form) return;
  const number = (field) => parseFloat(field.value.replace(",", ".").replace("−", "-"));
  const points = [...form.querySelectorAll("[data-points]:checked")].map((item) => +item.dataset.points);
  if (form.elements.points.value) points.push(number(form.elements.points));
  const sum = Math.min(Math.max(points.reduce((a, b) => a + b, 0), 0), form.dataset.possible);
  const score = form.elements.score.value ? number(form.elements.score) : points.length ? sum : NaN;
  form.querySelector("output").value = isNaN(score) ? "–" : +score.toFixed(2);
}

showScore();
for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
