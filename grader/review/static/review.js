// Keys, the running score, and a warning before typed marks are lost. Every form also works without this.

let unsaved = document.querySelector("[data-unsaved]") !== null;
let state = "editing"; // Then "asking" whether the server is there, "ready", and "sent".

addEventListener("input", (event) => {
  unsaved ||= event.target.form?.method === "post";
  showScore();
});

// A form goes only to a server that is ready for it. Otherwise the page stays, with all that was typed.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!form.matches("header ~ main form[method=post]")) return;
  if (state === "ready") {
    [state, unsaved] = ["sent", false];
    return;
  }
  event.preventDefault();
  if (state !== "editing") return;
  state = "asking";
  const response = await fetch(document.body.dataset.ready).catch(() => null);
  const notice = document.querySelector("#unreachable");
  notice.hidden = response?.status === 204;
  if (notice.hidden) {
    state = "ready";
    form.requestSubmit(submitter);
  } else {
    notice.scrollIntoView();
  }
  if (state !== "sent") state = "editing";
});
addEventListener("pageshow", () => (state = "editing"));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

document.querySelector("[data-zero]")?.addEventListener("click", ({ currentTarget }) => {
  const score = document.querySelector("[name=score]");
  score.value = 0;
  score.dispatchEvent(new Event("input", { bubbles: true }));
  currentTarget.blur();
});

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
    control = document.querySelector(`[data-key~="${CSS.escape(key)}"]`);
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
