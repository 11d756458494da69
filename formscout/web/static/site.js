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
  const size = target.files ? target.files[0]?.size : new Blob([target.value]).size;
  target.setCustomValidity(size > target.dataset.maxBytes ? target.dataset.tooLarge : "");
});

// The part marked data-live is fetched anew for as long as the server keeps marking it so.
async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  try {
    if (document.hidden) return;
    const reply = await fetch(location.href);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const fresh = page.getElementById(live.id);
    if (!fresh || fresh.isEqualNode(live)) return;
    const focused = document.activeElement.id;
    live.replaceWith(fresh);
    document.getElementById(focused)?.focus({ preventScroll: true });
  } catch {
    // The server is away; the next turn tries again.
  } finally {
    setTimeout(refresh, 2000);
  }
}
setTimeout(refresh, 2000);
