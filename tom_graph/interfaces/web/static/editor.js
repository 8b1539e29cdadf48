// A text editor with line numbers, colours and a marked fault.
//
// A real textarea takes the typing. Its text is transparent, over a copy that wraps in the same way.

import { fill, h } from "./dom.js";

const PLACE = /\b(?:line|row) (\d+)(?:, column (\d+))?/;

/** Where an error says that it is. One of JSON names its item's first line, and then its own. */
export function placeOf({ message }) {
  const found = message.match(/ at line (\d+):/) ?? message.slice(0, 60).match(PLACE);
  return found && { line: Number(found[1]), column: Number(found[2] ?? 0) };
}

/** Each named group of the pattern `colours` is a class. */
export function editor({ label, colours, ...attributes }) {
  let fault = null;
  const lines = h("div.lines", { "aria-hidden": "true" });
  const field = h("textarea", {
    "aria-label": label,
    spellcheck: "false",
    autocapitalize: "off",
    ...attributes,
  });

  function draw() {
    const line = (text, at) => {
      if (at + 1 !== fault?.line) return h("div", coloured(text, colours));
      const letters = [...text];
      const before = letters.slice(0, Math.max(0, fault.column - 1)).join("");
      const [, word, after] = text
        .slice(before.length)
        .match(fault.column ? /^(\S*)(.*)/s : /^()(.*)/s);
      return h(
        "div.faulty",
        coloured(before, colours),
        word && h("mark", new Text(word)),
        coloured(after, colours),
      );
    };
    fill(lines, field.value.split("\n").map(line));
    field.setAttribute("aria-invalid", Boolean(fault));
  }

  /** Only a fault that the writer did not just type is scrolled to. */
  function mark(place, reveals = true) {
    fault = place;
    draw();
    const line = lines.querySelector(".faulty");
    if (line && reveals) element.scrollTop = line.offsetTop - element.clientHeight / 2;
  }

  function set(text) {
    field.value = text;
    mark(null);
  }

  field.addEventListener("input", () => mark(null));
  const element = h("div.editor", h("div.layers", lines, field));
  draw();
  return { element, field, set, mark };
}

function coloured(text, pattern) {
  const parts = [];
  let end = 0;
  for (const { 0: word, index, groups } of text.matchAll(pattern)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    parts.push(new Text(text.slice(end, index)), h("span", { class: kind }, new Text(word)));
    end = index + word.length;
  }
  return [parts, new Text(text.slice(end))];
}
