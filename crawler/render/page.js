// Runs in each page before its own scripts. It stops submissions, and gives the tab `__formscout` to ask.
(() => {
  const REPEATING = 4000; // ms; an interval may never end, so it counts as a long timer
  const LONGEST_LABEL = 40;
  const FIELDS = "input:not([type=hidden], [type=button], [type=submit], [type=image], [type=password]), select";
  const LEADS_AWAY = /^(?!#(?![/!])|javascript:|$)/i;
  const opened = []; // what window.open was asked for
  const timers = new Map(); // the delay of each that is set
  let clickable = [];

  HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
  addEventListener("submit", event => event.preventDefault(), true);
  window.open = address => (address && opened.push(String(address)), null);

  // A visitor sees a closed shadow tree as well as an open one.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, { ...options, mode: "open" });
    root.addEventListener("submit", event => event.preventDefault(), true); // the event stays within its tree
    return root;
  };

  const { setTimeout: setTimer, setInterval: setRepeating, clearTimeout: clearTimer } = window;
  window.setTimeout = (code, delay, ...rest) => {
    const timer = setTimer(code, delay, ...rest);
    timers.set(timer, Number(delay) || 0);
    setTimer(() => timers.delete(timer), delay);
    return timer;
  };
  window.setInterval = (code, delay, ...rest) => {
    const timer = setRepeating(code, delay, ...rest);
    timers.set(timer, Math.max(Number(delay) || 0, REPEATING));
    return timer;
  };
  window.clearTimeout = window.clearInterval = timer => (timers.delete(timer), clearTimer(timer));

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

  // The page as one tree. Each shadow tree has ids of its own, so one that is taken gets a number.
  function html() {
    const inert = document.implementation.createHTMLDocument("");
    const owners = new Map();
    const idIn = (root, id) => {
      const roots = owners.get(id) ?? owners.set(id, new Map()).get(id);
      const number = roots.get(root) ?? roots.set(root, roots.size).get(root);
      return number ? `${id}-${number}` : id;
    };
    function copyOf(node) {
      const copy = writtenBody(node) ? inert.createElement("div") : inert.importNode(node, false);
      if (node.nodeType !== Node.ELEMENT_NODE || node.localName === "script") return copy;
      for (const name of ["id", "for", "aria-labelledby"]) {
        const ids = copy.getAttribute(name);
        if (ids) copy.setAttribute(name, ids.replace(/\S+/g, id => idIn(node.getRootNode(), id)));
      }
      for (const child of shownChildren(node)) copy.appendChild(copyOf(child));
      return copy;
    }
    const page = copyOf(document.documentElement);
    const base = Object.assign(inert.createElement("base"), { href: document.baseURI });
    (page.querySelector("head") ?? page).prepend(base);
    return page.outerHTML;
  }

  function labelOf(element) {
    if (element.localName === "input") return /^(button|image)$/.test(element.type) ? element.value || element.alt : "";
    if (element.localName === "img") return element.alt;
    if (element.childElementCount > 3) return "";
    const ownsText = [...childrenOf(element)].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
    return ownsText ? element.textContent : element.getAttribute("aria-label") ?? "";
  }

  // A button after fields would send them, whether they stand in a <form> or not.
  function sendsFields(element) {
    if (element.closest("[role=tab]")) return false;
    const form = element.closest("form");
    if (form && element.closest("button, input")?.matches("[type=submit], [type=image], button:not([type])")) return true;
    const precedes = field =>
      field.closest("form") === form && element.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_PRECEDING;
    let box = element;
    for (let level = 0; level < 4; level++) box = box.parentElement ?? box;
    return [...(form ?? box).querySelectorAll(FIELDS)].filter(precedes).length > 1;
  }

  function isClickable(element) {
    const link = element.closest("a[href]");
    if (link && LEADS_AWAY.test(link.getAttribute("href").trim())) return false; // the crawl follows it
    if (element.closest("head, script, style, select, textarea, [disabled]")) return false;
    const control = element.closest("a, button, input, summary, li, [onclick], [role=tab], [role=button], [class*=tab i]");
    const looksClickable = control || element.onclick || getComputedStyle(element).cursor === "pointer";
    return Boolean(looksClickable || /^(div|span|img)$/.test(element.localName)) && !sendsFields(element);
  }

  window.__formscout = {
    html,
    isBusy: longest => document.readyState === "loading" || [...timers.values()].some(delay => delay <= longest),
    // Widgets that load when they come into view. Gives whether the page moved.
    scroll() {
      const before = scrollY;
      scrollBy({ top: innerHeight, behavior: "instant" });
      return scrollY > before;
    },
    labels() {
      const labelled = [...shownElements(document.documentElement)]
        .map(element => [element, labelOf(element).trim().replace(/\s+/g, " ")])
        .filter(([, label]) => label && label.length <= LONGEST_LABEL);
      clickable = labelled.slice(0, 2000).filter(([element]) => isClickable(element));
      return clickable.map(([element, label]) => [label, Boolean(element.closest("a, button, input, [role], [onclick]"))]);
    },
    click(number) {
      const [element] = clickable[number];
      for (const type of ["mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
      }
    },
    takeOpened: () => opened.splice(0),
  };
})();
