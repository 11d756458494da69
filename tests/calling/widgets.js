// Small widgets of the kinds that libraries draw.
const byId = id => document.getElementById(id);
function add(parent, tag, text, onclick) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, onclick }));
}

// It asks a service after a pause in the typing.
function suggest(box, pick) {
  const list = add(document.body, "ul", "");
  box.onkeyup = () => {
    clearTimeout(box.timer);
    box.timer = setTimeout(async () => {
      const stops = await (await fetch("/stops", { method: "POST", body: box.value })).json();
      list.replaceChildren();
      for (const [code, name] of stops) add(list, "li", name, () => (pick(code, (box.value = name)), list.replaceChildren()));
    }, 300);
  };
}

// It hides a list, and draws a box that opens a search field.
function drawList(list) {
  list.hidden = true;
  const shown = add(list.parentNode, "span", "Choose", () => {
    const box = add(document.body, "input", "");
    box.focus();
    suggest(box, (code, name) => (list.add(new Option(name, code, true, true)), (shown.textContent = name), box.remove()));
  });
}

// It shows one month of 2031, from March on. The 13th is sold out.
function calendar(box, pick) {
  const sheet = add(document.body, "div", "");
  function show(month) {
    sheet.replaceChildren();
    add(sheet, "b", "›", () => show(month + 1));
    add(sheet, "p", new Date(2031, month - 1).toLocaleString("de", { month: "long", year: "numeric" }));
    for (const day of [29, 30]) add(sheet, "span", day);
    for (let day = 1; day <= 30; day++) {
      const cell = add(sheet, "span", day, () => (pick(`${day}~${month}~2031`), sheet.replaceChildren()));
      Object.assign(cell, { className: day === 13 ? "disabled" : "", style: "margin: 2px" });
    }
  }
  box.readOnly = true;
  show(3);
  sheet.style.opacity = 0;
  box.onfocus = () => (sheet.style.opacity = 1);
}
