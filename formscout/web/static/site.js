// Conveniences only: every page works without this file.

const all = (selector) => [...document.querySelectorAll(selector)];

const isTyping = (element) => element.matches("input:not([type=checkbox]), textarea, select");

// data-key names the key that presses or focuses an element; j and k step through the rows of a list.
// Returns whether the key meant anything.
function act(key) {
  const active = document.activeElement;
  if (isTyping(active)) {
    const leaves = key === "Escape" || (key === "Enter" && active.matches("[data-enter-leaves]"));
    if (leaves) active.blur();
    return leaves;
  }
  key = key.toLowerCase();
  const target = all("[data-key]").find((element) => element.dataset.key === key);
  if (target) target.matches("input") ? target.select() : target.click();
  if (key === "j" || key === "k") {
    const rows = all("[data-row]");
    rows[Math.max(rows.indexOf(active) + (key === "j" ? 1 : -1), 0)]?.focus();
  }
  return Boolean(target);
}

// While a page loads, keys wait for it.
let isLoading = true;
const waitingKeys = [];
function loaded() {
  isLoading = false;
  while (waitingKeys.length && !isLoading) {
    const key = waitingKeys.shift();
    if (!act(key) && key.length === 1 && isTyping(document.activeElement)) document.execCommand("insertText", false, key);
  }
}
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.repeat && !["j", "k"].includes(event.key)) return;
  if (isLoading && !isTyping(event.target) && /^(.|Enter|Escape)$/.test(event.key)) waitingKeys.push(event.key);
  else if (!act(event.key)) return;
  event.preventDefault();
});

// A queue's next page takes the place of this one without leaving it, since keys are lost between two pages.
async function turnTo(address, options) {
  if (isLoading) return;
  isLoading = true;
  try {
    const reply = await fetch(address, { headers: { Accept: "text/html" }, ...options });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.ok) history.pushState(null, "", reply.url);
    else waitingKeys.length = 0;
    addEventListener("popstate", reload);
    document.title = page.title;
    document.body.replaceWith(page.body);
    scrollTo(0, 0);
  } catch {
    waitingKeys.length = 0;
    document.getElementById("lost").hidden = false;
  }
  loaded();
}
const reload = () => location.reload();
document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-turns]")) return;
  event.preventDefault();
  turnTo(event.target.action, { method: "post", body: new URLSearchParams(new FormData(event.target, event.submitter)) });
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-turns]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  turnTo(link.href);
});

// A facet applies at once, and has the focus again on the page that follows.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-submits]")) return;
  sessionStorage.setItem("focus", target.id);
  target.form.requestSubmit();
});
function restoreFocus() {
  const lastUsed = document.getElementById(sessionStorage.getItem("focus"));
  sessionStorage.removeItem("focus");
  if (matchMedia("(max-width: 760px)").matches) {
    for (const panel of all("[data-closed-on-phones]")) panel.open = panel.contains(lastUsed);
  }
  lastUsed?.focus();
}

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get" || target.dataset.updates) return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.target.closest("[data-back]") && document.referrer) {
    event.preventDefault();
    history.back();
  }
  const copier = event.target.closest("[data-copies]");
  if (copier) {
    getSelection().selectAllChildren(document.getElementById(copier.dataset.copies));
    // The newer clipboard interface is missing on a server that is reached over plain http.
    if (document.execCommand("copy")) copier.textContent = copier.dataset.copied;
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

// Of a paste and files, whichever came last counts.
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
document.addEventListener("click", (event) => {
  if (!event.target.matches(".language")) return;
  const form = document.querySelector("[data-resent]");
  if (form) {
    event.preventDefault();
    form.action = event.target.href;
    form.requestSubmit();
    return;
  }
  const edited = all("input[name]:not([type=password], [type=file]), textarea").filter((input) => input.value !== input.defaultValue);
  const typed = edited.filter((input) => input.type !== "checkbox").map((input) => [input.name, input.value]);
  sessionStorage.setItem("typed", JSON.stringify(typed));
});
function restoreTyped() {
  for (const [name, value] of JSON.parse(sessionStorage.getItem("typed") ?? "[]")) {
    for (const input of document.getElementsByName(name)) input.value = value;
  }
  sessionStorage.removeItem("typed");
}

async function fetchPart(address, id) {
  const reply = await fetch(address, { signal: AbortSignal.timeout(10000) });
  return new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(id);
}

// data-updates names the part of the page that follows a form's values as they are typed.
let lastUpdate;
async function update(form) {
  const address = (lastUpdate = `?${new URLSearchParams(new FormData(form))}`);
  const fresh = await fetchPart(address, form.dataset.updates);
  if (!fresh || address !== lastUpdate) return;
  document.getElementById(fresh.id).replaceWith(fresh);
  history.replaceState(null, "", address);
}
document.addEventListener("input", ({ target }) => target.form?.dataset.updates && update(target.form));

// The part marked data-live is fetched anew for as long as the server keeps marking it so.
async function refresh() {
  const live = document.querySelector("[data-live]");
  const warning = document.getElementById("lost");
  const began = performance.now();
  try {
    if (!live || document.hidden || (isTyping(document.activeElement) && live.contains(document.activeElement))) return;
    const fresh = await fetchPart(location.href, live.id);
    warning.hidden = Boolean(fresh); // an error page lacks it
    if (!fresh || fresh.isEqualNode(live)) return;
    const focused = document.activeElement.id;
    live.replaceWith(fresh);
    document.getElementById(focused)?.focus({ preventScroll: true });
  } catch {
    warning.hidden = false;
  } finally {
    // The totals of a long sheet take a while, and the crawl needs the same machine.
    setTimeout(refresh, Math.min(Math.max(2000, 8 * (performance.now() - began)), 10000));
  }
}

document.addEventListener("DOMContentLoaded", () => {
  restoreFocus();
  restoreTyped();
  loaded();
  setTimeout(refresh, 2000);
});
