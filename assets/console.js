// The console's only script. It adds copy buttons and pickers to pages that work without them.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

for (const block of document.querySelectorAll(".command")) {
  const text = block.firstElementChild;
  const button = element("button", { type: "button", className: "slight", ariaLive: "polite" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(text);
    const copied = navigator.clipboard?.writeText(text.textContent) ?? Promise.reject();
    button.textContent = await copied.then(
      () => "Copied",
      () => "Press Ctrl-C",
    );
    setTimeout(() => button.replaceChildren("Copy"), 2000);
  };
  block.append(button);
}

/** In a list with one entry a line, the picker works on the line that holds the caret. */
function entryAt({ value, selectionStart: caret }) {
  const start = value.slice(0, caret).lastIndexOf("\n") + 1;
  const end = `${value}\n`.indexOf("\n", caret);
  return { start, end, text: value.slice(start, end).trim() };
}

function addPicker(field) {
  const list = element("div", { id: `${field.id}-options`, className: "options", role: "listbox", hidden: true });
  list.ariaLabel = "Suggestions";
  field.after(list);
  const isLine = field.tagName === "INPUT";
  if (isLine) Object.assign(field, { role: "combobox", ariaExpanded: "false" });
  field.ariaAutoComplete = "list";
  field.setAttribute("aria-controls", list.id);
  let active = -1;
  let asked = 0;

  function show(options) {
    list.replaceChildren(...options);
    list.hidden = options.length === 0;
    if (isLine) field.ariaExpanded = String(!list.hidden);
    active = -1;
    field.removeAttribute("aria-activedescendant");
  }

  function close() {
    asked++;
    show([]);
  }

  function optionOf({ name, detail, text }, index) {
    const parts = [element("bdi", {}, name), element("small", {}, detail)];
    const option = element("div", { id: `${list.id}-${index}`, role: "option" }, ...parts);
    option.onclick = () => {
      const { start, end } = entryAt(field);
      field.setRangeText(isLine || end < field.value.length ? text : `${text}\n`, start, end, "end");
      close();
    };
    return option;
  }

  field.oninput = async () => {
    const turn = ++asked;
    const { text } = entryAt(field);
    await new Promise((resolve) => setTimeout(resolve, 120));
    if (turn !== asked) return;
    // A link or a pasted key is no name, and does not belong in an address.
    if (text === "" || text.length > 40 || /^xox|^https?:/.test(text)) return show([]);
    const found = await fetch(`suggest?${new URLSearchParams({ kind: field.dataset.pick, text })}`)
      .then((response) => response.json())
      .catch(() => []);
    if (turn === asked) show(found.map(optionOf));
  };
  field.onblur = close;
  // Otherwise the field would lose the focus, and close the list, before the click lands.
  list.onmousedown = (event) => event.preventDefault();
  field.onkeydown = (event) => {
    const options = [...list.children];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (options.length === 0) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && active >= 0) options[active].click();
    else if (step) {
      active = (Math.max(active + step, -1) + options.length) % options.length;
      for (const [index, option] of options.entries()) option.ariaSelected = String(index === active);
      field.setAttribute("aria-activedescendant", options[active].id);
    } else return;
    event.preventDefault();
  };
}

document.querySelectorAll("[data-pick]").forEach(addPicker);
