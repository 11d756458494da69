// Runs in each page before its own scripts. It stops submissions, and gives the tab `__formscout` to ask.
(() => {
  const LONGEST_LABEL = 60, LONGEST_QUESTION = 4000, MOST_CONTROLS = 2000, MOST_HOVERS = 8;
  const FIELDS = "input:not([type=hidden], [type=button], [type=submit], [type=image]), select, textarea";
  const TYPED = `:is(${FIELDS}):not([type=checkbox], [type=radio])`;
  const CONTROLS = "a, button, input, summary, [onclick], [role=button], [role=link], [role=tab], [role^=menuitem]";
  const LINKS = "a[href]:not([href=''], [href='#'], [href^=javascript i])";
  const DIALOGS = "dialog, [role$=dialog], [aria-modal=true]";
  const CLOSERS = "[class*=close i], [id*=close i], [class*=dismiss i], [data-dismiss], [data-bs-dismiss]";
  const opened = []; // what window.open was asked for
  const read = new WeakMap(); // the elements that `html` has given, and their state then
  const pressed = new WeakSet(), hovered = new Set(); // the second are those to which the page has reacted
  let clickable = [];
  let stopped = 0;

  // Nothing is submitted, whether by the browser or by a script in its place, unless a user has asked for a search.
  function stopSubmission(event) {
    if (window.__maySubmit || event.target.getAttribute("method") === "dialog") return;
    event.preventDefault();
    if (event.target.querySelector(TYPED)) event.stopImmediatePropagation();
    stopped++;
  }
  addEventListener("submit", stopSubmission, true);
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    window.__maySubmit ? submit.call(this) : stopped++;
  };
  window.open = address => (address && opened.push(new URL(address, document.baseURI).href), null);
  const { confirm } = window; // it is answered with no, where a visitor might say yes
  window.confirm = text => (stopped++, confirm(text));

  function holdsForm(body) {
    const sent = body instanceof FormData ? body : new URLSearchParams(String(body));
    const isSent = name => sent.has(name) || String(body).includes(`"${name}":`);
    return [...document.forms].some(form => {
      const names = [...form.querySelectorAll(TYPED)].map(field => field.name).filter(Boolean);
      return names.length && names.every(isSent);
    });
  }
  const isStopped = body => !window.__maySubmit && body && holdsForm(body) && ++stopped;
  const { fetch: sendFetch } = window, { send } = XMLHttpRequest.prototype;
  let begun = 0; // calls and timers
  window.fetch = (address, options) => {
    begun++;
    const isBeacon = (options ?? address)?.keepalive && (options ?? address).body;
    return isBeacon || isStopped(options?.body) ? Promise.reject(new TypeError("Failed to fetch")) : sendFetch(address, options);
  };
  XMLHttpRequest.prototype.send = function (body) {
    begun++;
    isStopped(body) ? this.abort() : send.call(this, body);
  };

  // A visitor sees a closed shadow tree as well as an open one.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, { ...options, mode: "open" });
    root.addEventListener("submit", stopSubmission, true); // the event stays within its tree
    return root;
  };

  // The page's timers are not waited for: its clock is put forward.
  const { setTimeout: setTimer, setInterval: setRepeating, clearTimeout: clearTimer } = window;
  const timers = new Map();
  let skipped = 0;
  for (const clock of [Date, performance]) {
    const now = clock.now.bind(clock);
    clock.now = () => now() + skipped;
  }
  const noting = (set, repeats) => (code, delay, ...rest) => {
    const period = Math.max(Number(delay) || 0, 4);
    function run() {
      repeats ? (timers.get(id).due = Date.now() + period) : window.clearTimeout(id);
      typeof code === "function" ? code.apply(window, rest) : (0, eval)(code);
    }
    const id = set(run, delay);
    begun++;
    timers.set(id, { run, due: Date.now() + period });
    return id;
  };
  window.setTimeout = noting(setTimer, false);
  window.setInterval = noting(setRepeating, true);
  window.clearTimeout = window.clearInterval = id => (timers.delete(Number(id)), clearTimer(id));
  const nextTimer = () => [...timers.values()].reduce((a, b) => (b.due < a.due ? b : a), { due: Infinity });
  const nextFrame = () => new Promise(done => (requestAnimationFrame(() => setTimer(done)), setTimer(done, 250)));

  // Work in other threads cannot be hurried. A worker counts until its first message.
  const working = new Set();
  const pause = ms => new Promise(done => setTimer(done, ms));
  function awaiting(work, longest) {
    working.add(work);
    Promise.race([work, pause(longest)]).catch(() => 0).then(() => working.delete(work));
  }
  const firstOf = (target, ...types) => new Promise(done => types.forEach(type => target.addEventListener(type, done)));
  function watch(owner, name, endOf, longest = 4000) {
    if (!owner?.[name]) return;
    const noted = made => (awaiting(endOf(made), longest), made);
    owner[name] = new Proxy(owner[name], {
      apply: (...call) => noted(Reflect.apply(...call)),
      construct: (...call) => noted(Reflect.construct(...call)),
    });
  }
  watch(window, "Worker", worker => firstOf(worker, "message", "error"));
  watch(window.Worker?.prototype, "postMessage", () => pause(200));
  watch(window, "SharedWorker", worker => firstOf(worker.port, "message"));
  watch(window.IDBFactory?.prototype, "open", opening => firstOf(opening, "success", "error"));
  for (const name of ["instantiate", "instantiateStreaming"]) watch(WebAssembly, name, compiled => compiled);
  watch(window.ServiceWorkerContainer?.prototype, "register", async registering => {
    await registering;
    const { active } = await navigator.serviceWorker.ready;
    if (active.state !== "activated") await firstOf(active, "statechange");
    if (!navigator.serviceWorker.controller) await Promise.race([firstOf(navigator.serviceWorker, "controllerchange"), pause(300)]);
  }, 10000);
  watch(window, "fetch", reply => isSecureContext && origin !== "null" && navigator.serviceWorker?.controller && reply);

  let changes = 0;
  new MutationObserver(() => changes++).observe(document, { childList: true, subtree: true });

  // Gives "working" while the page cannot be hurried, "changing" if it has more to do within `horizon` ms, or "still".
  async function advance(step, horizon) {
    const before = changes;
    await nextFrame();
    if (document.readyState === "loading" || working.size) return "working";
    const end = Date.now() + Math.min(step, horizon), last = Date.now() + horizon;
    let ran = 0;
    for (let timer; ran < 50 && (timer = nextTimer()).due <= end; ran++) {
      skipped += Math.max(Math.round(timer.due - Date.now()), 0);
      await Promise.resolve().then(timer.run).catch(reportError);
    }
    const isWaiting = horizon > 0 && nextTimer().due <= last;
    if (isWaiting) skipped += Math.max(end - Date.now(), 0);
    const ending = document.getAnimations().filter(each => each.playState === "running" && each.playbackRate);
    for (const each of ending) if (each.effect.getComputedTiming().endTime < Infinity) each.finish();
    await nextFrame();
    return isWaiting || changes > before ? "changing" : "still";
  }

  // A form's fields hide its own properties of the same name.
  const childrenOf = node => Reflect.get(Node.prototype, "childNodes", node);

  // A frame that a script fills has no address to follow.
  function writtenBody(node) {
    const isFilled = node.localName === "iframe" && (node.srcdoc || !/^http/.test(node.src));
    const body = isFilled && node.contentDocument?.body;
    return body?.firstChild ? body : null;
  }

  function shownChildren(node) {
    const slotted = node.localName === "slot" ? node.assignedNodes() : [];
    return slotted.length ? slotted : childrenOf(node.shadowRoot || writtenBody(node) || node);
  }

  function* shownElements(node) {
    for (const child of shownChildren(node)) {
      if (child.nodeType === Node.ELEMENT_NODE) {
        yield child;
        yield* shownElements(child);
      }
    }
  }

  // A framework uses an element again for another view.
  const stateOf = node => (node.localName === "iframe" ? node.src : [...childrenOf(node)].map(child => child.data).join(""));
  const everything = () => [document.documentElement, ...shownElements(document.documentElement)];

  // The page as one tree, or only what is new in it. Each shadow tree has ids of its own, so one that is taken gets a number.
  function html(onlyNew, originals) {
    const inert = document.implementation.createHTMLDocument("");
    const owners = new Map();
    const idIn = (root, id) => {
      const roots = owners.get(id) ?? owners.set(id, new Map()).get(id);
      const number = roots.get(root) ?? roots.set(root, roots.size).get(root);
      return number ? `${id}-${number}` : id;
    };
    function copyOf(node) {
      const copy = writtenBody(node) ? inert.createElement("div") : inert.importNode(node, false);
      originals?.set(copy, node);
      if (node.nodeType !== Node.ELEMENT_NODE || node.localName === "script") return copy;
      for (const name of ["id", "for", "aria-labelledby"]) {
        const ids = copy.getAttribute(name);
        if (ids) copy.setAttribute(name, ids.replace(/\S+/g, id => idIn(node.getRootNode(), id)));
      }
      // The page's address may have changed since its first part was read.
      if (onlyNew) for (const name of ["href", "src"]) if (copy.getAttribute(name)?.[0] !== "#" && node[name]) copy.setAttribute(name, node[name]);
      for (const child of shownChildren(node)) copy.appendChild(copyOf(child));
      return copy;
    }
    function newParts(node) {
      const isNew = read.get(node) !== stateOf(node);
      return isNew ? [copyOf(node).outerHTML] : [...shownChildren(node)].filter(child => child.localName).flatMap(newParts);
    }
    if (onlyNew) return newParts(document.body ?? document.documentElement).join("");
    const page = copyOf(document.documentElement);
    const base = Object.assign(inert.createElement("base"), { href: document.baseURI });
    (page.querySelector("head") ?? page).prepend(base);
    return page.outerHTML;
  }

  // The element that has this path in what `html` gives, be it in a shadow tree or a frame.
  function elementAt(xpath) {
    const originals = new Map();
    html(false, originals);
    const [page] = originals.keys(), inert = page.ownerDocument;
    inert.documentElement.replaceWith(page);
    return originals.get(inert.evaluate(xpath, inert).iterateNext());
  }

  function scrollingBoxes() {
    const overflows = box => box.scrollHeight > box.clientHeight + 50 || box.scrollWidth > box.clientWidth + 50;
    const boxes = everything().filter(box => overflows(box) && /auto|scroll/.test(getComputedStyle(box).overflow));
    return [document.scrollingElement, ...boxes.slice(0, 20)].filter(Boolean);
  }

  // Widgets load when they come into view. Gives whether anything moved.
  async function scroll(screens) {
    const boxes = scrollingBoxes(), before = changes;
    for (let screen = 0; screen < screens; screen++) {
      const moves = box => {
        const place = box.scrollTop + box.scrollLeft;
        box.scrollBy({ top: 0.9 * Math.min(box.clientHeight, innerHeight), left: 0.9 * box.clientWidth, behavior: "instant" });
        return box.scrollTop + box.scrollLeft > place;
      };
      // The innermost first, and each only once it has come into view.
      const inView = box => box === boxes[0] || box.getBoundingClientRect().top < innerHeight / 2;
      if (!boxes.filter(inView).findLast(moves) && !boxes.findLast(moves)) return screen > 0;
      await nextFrame();
      if (changes > before) break;
    }
    return true;
  }

  const isShown = element => element.checkVisibility({ visibilityProperty: true });

  function fire(element, ...types) {
    for (const type of types) {
      const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
      element.dispatchEvent(new Kind(type, { bubbles: !type.endsWith("enter"), cancelable: true, composed: true, pointerType: "mouse" }));
    }
  }

  // Rests the pointer on each thing in turn, until the page reacts. Gives whether it did.
  async function hover() {
    const before = changes + begun, channel = new MessageChannel();
    const known = hovered.size, isLastRound = known >= MOST_HOVERS;
    for (const element of everything().slice(0, 2 * MOST_CONTROLS).filter(each => !hovered.has(each) && isShown(each))) {
      if (isLastRound && element.closest(LINKS)) continue; // a script may fetch their pages ahead
      fire(element, "pointerover", "pointerenter", "mouseover", "mouseenter", "mousemove");
      await new Promise(done => (channel.port1.onmessage = done, channel.port2.postMessage(0))); // a framework draws later
      if (isLastRound || changes + begun > before) hovered.add(element);
      if (!isLastRound && hovered.has(element)) break; // the last round does not wait for each tooltip
    }
    return hovered.size > known && changes + begun > before;
  }

  // The dialog, or the fixed box that hides some of the page's text, in the middle of the window.
  function notice() {
    const boxes = [];
    for (let box = document.elementFromPoint(innerWidth / 2, innerHeight / 2); box; box = box.parentElement) boxes.push(box);
    const box = boxes.findLast(each => each.matches(DIALOGS) || getComputedStyle(each).position === "fixed");
    if (!box || box.matches(DIALOGS)) return box;
    const { left, right, top, bottom } = box.getBoundingClientRect();
    function isHidden(text) {
      const { x, y, width, height } = text.getBoundingClientRect(), across = x + width / 2, down = y + height / 2;
      const isWithin = width && across > left && across < right && down > top && down < bottom;
      return isWithin && !box.contains(text) && box.contains(document.elementFromPoint(across, down));
    }
    return [...document.querySelectorAll("a, p, li, td, h1, h2, h3")].some(isHidden) ? box : undefined;
  }

  function labelOf(element) {
    if (element.localName === "input") return /^(button|image|submit)$/.test(element.type) ? element.value || element.alt : "";
    if (element.localName === "img") return element.alt || element.title || element.src.split("/").pop().split(".")[0];
    if (element.childElementCount > 3) return "";
    const ownsText = [...childrenOf(element)].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
    return ownsText ? element.textContent : element.getAttribute("aria-label") ?? element.getAttribute("title") ?? "";
  }

  // A button after fields would send them, whether they stand in a <form> or not.
  function sendsFields(element) {
    if (element.closest("[role=tab], a[href]:not([href^='#'], [href^=javascript])")) return false;
    const form = element.closest("form");
    if (form && element.closest("button, input")?.matches("[type=submit], [type=image], button:not([type])")) return true;
    const precedes = field =>
      field.closest("form") === form && element.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_PRECEDING;
    let box = element;
    for (let level = 0; level < 4; level++) box = box.parentElement ?? box;
    return [...(form ?? box).querySelectorAll(FIELDS)].filter(precedes).length > 1;
  }

  function roleOf(element) {
    if (element.matches("[aria-expanded=false], [aria-haspopup], [class*=burger i], [class*=menu-toggle i], [class*=menu-b i]")) return "menu";
    if (element.closest(LINKS)) return "link";
    if (element.childElementCount < 2 && (element.matches(CLOSERS) ? /^\s*\S?\s*$/ : /^\s*[×✕✖╳]\s*$/).test(element.textContent)) return "close";
    const reacts = element.onclick || element.onmouseenter || getComputedStyle(element).cursor === "pointer";
    return element.closest(CONTROLS) || reacts ? "button" : "text";
  }

  function isClickable(element) {
    if (element.localName === "option") return !element.closest("form, [disabled]");
    if (element.closest("head, script, style, select, textarea, [disabled]")) return false;
    // The crawl follows links itself, but only a click shows whether an application has taken one over.
    const link = element.closest(LINKS);
    const isOwn = link?.origin === location.origin && !link.matches("[download], [target=_blank]");
    if (link && (!isOwn || /^#[/!]/.test(link.hash) || (link.href === location.href && !link.hash))) return false;
    return /^(div|span|img)$/.test(element.localName) || element.closest("li, [class*=tab i]") || roleOf(element) !== "text";
  }

  // Consent managers and speed plug-ins disarm a script or a frame by its type, or by renaming its address.
  function release() {
    const addressOf = element => [...element.attributes].find(({ name }) => /.src$/.test(name))?.value;
    const isHeld = element => addressOf(element) || (element.type === "text/plain" && element.attributes.length > 1);
    const held = [...document.querySelectorAll("script, iframe")].filter(isHeld).filter(each => each.src !== addressOf(each));
    for (const element of held) {
      const src = addressOf(element) || element.src;
      const script = Object.assign(document.createElement("script"), src ? { src, async: false } : { text: element.text });
      for (const { name, value } of element.attributes) if (/^(id$|data-)/.test(name)) script.setAttribute(name, value);
      element.localName === "iframe" ? (element.src = src) : element.replaceWith(script);
    }
    return held.length;
  }

  window.__formscout = {
    html,
    elementAt,
    advance,
    scroll,
    hover,
    release,
    scrollBack: () => scrollingBoxes().forEach(box => box.scrollTo({ top: 0, left: 0, behavior: "instant" })),
    goBack: () => navigation.canGoBack && (history.back(), true),
    markRead: () => everything().forEach(element => read.set(element, stateOf(element))),
    labels() {
      const labelled = everything()
        .map(element => [element, labelOf(element).trim().replace(/\s+/g, " ")])
        .filter(([element, label]) => (label || /menu|close/.test(roleOf(element))) && label.length <= LONGEST_LABEL);
      clickable = labelled.slice(0, MOST_CONTROLS).filter(([element]) => isClickable(element));
      // Any button may close a notice that asks for nothing, and so may a click beside its text.
      const box = notice(), isPlain = box && !box.querySelector(TYPED);
      const roleIn = element => (element === box || (isPlain && box.contains(element) && roleOf(element) === "button") ? "notice" : roleOf(element));
      if (box) clickable.push([box, ""]);
      return clickable.map(([element, label]) => [label, roleIn(element), !pressed.has(element) && isShown(element)]);
    },
    notice: () => notice()?.outerHTML ?? "",
    sendsFields: number => sendsFields(clickable[number][0]),
    // The text around a button that can be seen, as far as no field to type in stands there.
    question(number) {
      let [box] = clickable[number], text = "";
      if (!isShown(box)) return "";
      for (; box && !box.querySelector(TYPED); box = box.parentNode ?? box.host) {
        const own = box.innerText ?? box.textContent ?? "";
        if (own.length > LONGEST_QUESTION) break;
        text += ` ${own}`; // a shadow tree's text is not part of its host's
        if (box.matches?.(DIALOGS)) break;
      }
      return text;
    },
    // To save choices that the site has ticked would be to accept them.
    untick(number) {
      const ticked = "[type=checkbox]:checked:enabled, :not(input)[aria-checked=true]:not([aria-disabled=true])";
      let [box] = clickable[number];
      while (!box.querySelector(ticked) && !box.matches(DIALOGS) && box.parentElement) box = box.parentElement;
      if (!box.querySelector(TYPED) || box.matches(DIALOGS)) for (const each of box.querySelectorAll(ticked)) each.matches(ticked) && each.click();
    },
    // Gives the element if a real pointer can reach it. What is covered or folded away gets the same events from a script.
    aimAt(number) {
      const [element] = clickable[number];
      pressed.add(element);
      if (element.localName === "option") {
        element.selected = true;
        element.dispatchEvent(new Event("change", { bubbles: true }));
        return null;
      }
      element.scrollIntoView({ block: "center", behavior: "instant" });
      const { x, y, width, height } = element.getBoundingClientRect();
      if (element.getRootNode().elementFromPoint?.(x + width / 2, y + height / 2) === element) return element;
      fire(element, "pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click");
      return null;
    },
    takeOpened: () => opened.splice(0),
    hasStoppedSubmission: () => stopped > 0,
  };
})();
