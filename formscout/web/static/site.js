// Conveniences only: every page works without this file.

const all = (selector) => [...document.querySelectorAll(selector)];

// data-key names the key that presses or focuses an element; j and k step through the rows of a list.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const target = all("[data-key]").find((element) => element.dataset.key === key);
  if (target && !event.repeat) {
    event.preventDefault();
    target.matches("input") ? target.select() : target.click();
  } else if (key === "j" || key === "k") {
    const rows = all("[data-row]");
    rows[Math.max(rows.indexOf(document.activeElement) + (key === "j" ? 1 : -1), 0)]?.focus();
  }
});

// A facet applies at once, and has the focus again on the page that follows.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submits]")) return;
  sessionStorage.setItem("focus", target.id);
  target.form.requestSubmit();
});
const lastUsed = document.getElementById(sessionStorage.getItem("focus"));
sessionStorage.removeItem("focus");
if (matchMedia("(max-width: 760px)").matches) {
  for (const panel of all("[data-closed-on-phones]")) panel.open = panel.contains(lastUsed);
}
lastUsed?.focus();

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.target.closest("[data-back]") && document.referrer) {
    event.preventDefault();
    history.back();
  }
});

// Said before sending, since a browser may hide a refusal that comes in the middle of an upload.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.maxBytes) return;
  const size = new Blob(target.files ?? [target.value]).size;
  target.setCustomValidity(size > target.dataset.maxBytes ? target.dataset.tooLarge : "");
});

// Back may restore a page as it was left, with the next search already typed. Its rows are still those of its own.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of all("form[method=get], form:not([method])")) form.reset();
});

// Try judges a paste or files, whichever came last.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-source]") || !target.value) return;
  for (const other of all("[data-source]")) {
    if (other === target) continue;
    other.value = "";
    other.setCustomValidity("");
  }
  document.getElementById("kept")?.remove();
});

// Switching language keeps the input. Try sends its form again; elsewhere the typed text is carried over.
document.querySelector(".language")?.addEventListener("click", (event) => {
  const form = document.querySelector("[data-resent]");
  if (form) {
    event.preventDefault();
    form.action = event.currentTarget.href;
    form.requestSubmit();
    return;
  }
  const edited = all("input[name]:not([type=password])").filter((input) => input.value !== input.defaultValue);
  const typed = edited.filter((input) => input.type !== "checkbox").map((input) => [input.name, input.value]);
  sessionStorage.setItem("typed", JSON.stringify(typed));
});
for (const [name, value] of JSON.parse(sessionStorage.getItem("typed") ?? "[]")) {
  for (const input of document.getElementsByName(name)) input.value = value;
}
sessionStorage.removeItem("typed");

// The part marked data-live is fetched anew for as long as the server keeps marking it so.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  const warning = document.getElementById("lost");
  try {
    if (document.hidden) return;
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById(live.id);
    warning.hidden = Boolean(fresh); // an error page lacks it
    if (!fresh || fresh.isEqualNode(live)) return;
    const focused = document.activeElement.id;
    live.replaceWith(fresh);
    document.getElementById(focused)?.focus({ preventScroll: true });
  } catch {
    warning.hidden = false;
  } finally {
    setTimeout(refresh, 2000);
  }
}
setTimeout(refresh, 2000);
