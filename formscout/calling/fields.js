// What fields.py asks of the page. It knows no library: only what a visitor sees.
(() => {
  const ENTRY = "[role=option], li, tr, a, button";
  const DISABLED = ":disabled, [aria-disabled=true], [class*=disabled i], [class*=locked i], [class*=unavailable i]";

  function isShown(element) {
    const { width, height, right } = element.getBoundingClientRect();
    return width > 1 && height > 1 && right > 0 && element.checkVisibility({ visibilityProperty: true });
  }

  function* nodesIn(box) {
    for (const node of Reflect.get(Node.prototype, "childNodes", box.shadowRoot ?? box)) {
      yield node;
      if (node.nodeType === Node.ELEMENT_NODE && !node.matches("script, style, select")) yield* nodesIn(node);
    }
  }
  const isOpaque = element => isShown(element) && element.checkVisibility({ opacityProperty: true });
  const isShownText = node => node.nodeType === Node.TEXT_NODE && node.data.trim() && node.parentElement && isOpaque(node.parentElement);
  const shownTexts = () => [...nodesIn(document.body)].filter(isShownText);
  const isNew = node => window.__seen?.get(node) !== node.data;

  function click(element) {
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const where = { clientX: x + width / 2, clientY: y + height / 2 };
    const innermost = element.getRootNode().elementFromPoint(where.clientX, where.clientY);
    const target = element.contains(innermost) ? innermost : element;
    const options = { ...where, bubbles: true, cancelable: true, composed: true, view: window, detail: 1 };
    const fire = type => target.dispatchEvent(new (type[0] === "p" ? PointerEvent : MouseEvent)(type, options));
    ["mouseover", "mousemove", "pointerdown"].forEach(fire);
    if (fire("mousedown")) target.closest("input, textarea, button, [tabindex], [contenteditable]")?.focus();
    ["pointerup", "mouseup", "click"].forEach(fire);
  }

  // Scripts hide a field, and draw another beside it or around it.
  function standIn(field, levels = 2) {
    if (isShown(field) || !levels) return field;
    const beside = [field.nextElementSibling, field.previousElementSibling].filter(one => one && one.localName !== "label");
    return beside.find(isShown) ?? standIn(field.parentElement ?? field, levels - 1);
  }

  // The days of each month that has come into view: texts that count up from 1. Weeks and prices may stand between.
  function months() {
    const numbers = shownTexts().filter(node => /^\d\d?$/.test(node.data.trim()));
    const found = [];
    for (let start = 0; start < numbers.length; start++) {
      const days = [];
      let last = start;
      for (let at = start; at < numbers.length && at <= last + 2 * Math.sign(days.length); at++) {
        const isNext = node => Number(node?.data) === days.length + 1;
        if (isNext(numbers[at]) && !isNext(numbers[at + 1])) days.push(numbers[(last = at)]);
      }
      if (days.length >= 28) found.push(days), (start = last);
    }
    return found.some(days => days.some(isNew)) ? found.filter(days => days.some(isNew)) : [];
  }

  // The smallest box around the days that shows a year, and its texts.
  function headed(days) {
    for (let box = days[0].parentElement; box; box = box.parentElement) {
      const textOf = node => (isShownText(node) ? node.data : node.matches?.("select, input") && isShown(node) ? node.selectedOptions?.[0]?.text ?? node.value : "");
      const texts = [...nodesIn(box)].map(textOf).map(text => text.trim()).filter(Boolean);
      if (box.contains(days.at(-1)) && texts.some(text => /(?<!\d)2[05]\d\d(?!\d)/.test(text))) return [box, texts];
    }
    return [document.body, []];
  }

  function entries() {
    const entryOf = node => {
      let box = node.parentElement;
      while (box.parentElement && getComputedStyle(box).display === "inline" && !box.matches(ENTRY)) box = box.parentElement;
      return box.closest("[role=option]") ?? box;
    };
    const leadsAway = entry => entry.closest("[role=status], a[href]:not([href=''], [href^='#'], [href^=javascript i])");
    return [...new Set(shownTexts().filter(isNew).map(entryOf))].filter(entry => !leadsAway(entry)).slice(0, 3000);
  }

  return {
    click,
    isShown,
    // What is in view now is neither a suggestion nor a calendar.
    look: () => void (window.__seen = new WeakMap(shownTexts().map(node => [node, node.data]))),
    open(field) {
      for (const dialog of document.querySelectorAll("dialog:modal")) if (!dialog.contains(field)) dialog.close();
      document.activeElement?.blur();
      click(standIn(field));
    },
    // The form may be in a tab or a panel that is closed.
    reveal(first, second) {
      for (let box = first.parentElement; box; box = box.parentElement) {
        if (box.contains(second) && getComputedStyle(box).display === "none") box.style.setProperty("display", "block", "important");
        if (box.localName === "details") box.open = true;
      }
    },
    near(field, selector) {
      for (let box = field; box; box = box.parentNode ?? box.host) if (box.querySelector(selector)) return box.querySelector(selector);
    },
    options: list => [...list.options].map(option => [option.value, option.label]),
    set(field, value) {
      if (field.type === "radio") field = [...field.getRootNode().querySelectorAll("input")].find(one => one.form === field.form && one.name === field.name && one.value === value);
      if (/radio|checkbox/.test(field.type)) return field.checked === (value !== null) || field.click();
      Reflect.set(Object.getPrototypeOf(field), "value", value, field); // past the setter by which React watches
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    },
    takesText() {
      let field = document.activeElement;
      while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
      return Boolean(field?.matches("input:read-write, textarea:read-write"));
    },
    leave: () => document.activeElement?.blur(),
    entries: () => entries().map(entry => (entry.innerText ?? "").trim().split("\n")[0].replace(/\s+/g, " ")),
    pick: number => click(entries()[number]),
    calendar: () => months().length && [months().length, headed(months()[0])[1]],
    pickDay(month, day) {
      const cell = months()[month][day - 1].parentElement;
      return ![cell, cell.parentElement].some(box => box.matches(DISABLED)) && !click(cell);
    },
    turn(isForward) {
      const way = isForward ? /next|right|forward|^[›>→]$/i : /prev|left|back|^[‹<←]$/i;
      const namesOf = one => [...["class", "aria-label", "title", "data-action"].map(name => one.getAttribute(name) ?? ""), one.textContent.trim()];
      const isArrow = one => isShown(one) && one.textContent.trim().length < 20 && !/\d/.test(one.textContent) && namesOf(one).some(name => way.test(name));
      const turnsYear = one => /year|-y\b|d-arrow|double|super/i.test([one, one.parentElement].flatMap(one => namesOf(one).slice(0, 4)).join(" "));
      for (let [box] = headed(months()[0]); box; box = box.parentElement) {
        const arrow = [...box.querySelectorAll("*")].find(one => isArrow(one) && !turnsYear(one));
        if (arrow) return !click(arrow);
      }
      return false;
    },
    // The reply must come to this tab.
    keepHere: () => document.querySelectorAll("[target], [formtarget]").forEach(one => ["target", "formtarget"].forEach(name => one.removeAttribute(name))),
    values: () => [...document.querySelectorAll("input, select")].map(field => field.value),
    complaints: () => [
      ...[...document.querySelectorAll(":is(input, select):user-invalid")].map(field => `${field.name}: ${field.validationMessage}`),
      ...shownTexts().filter(isNew).map(node => node.data.trim()),
    ],
  };
})()
