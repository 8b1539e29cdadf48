// A text editor with line numbers, colours and a marked fault.
//
// A real textarea takes the typing. Its text is transparent, over a copy that wraps in the same way.

import { h } from "./dom.js";

const PLACE = /\b(?:line|row) (\d+)(?:, column (\d+))?/;

/** Where an error says that it is. One of JSON names its item's first line, and then its own. */
export function placeOf({ message }) {
  const found = message.match(/^[^']*JSON at line (\d+):/) ?? message.slice(0, 60).match(PLACE);
  return found && { line: Number(found[1]), column: Number(found[2] ?? 0) };
}

/** Each named group of the pattern `colours` is a class. */
export function editor({ label, colours, ...attributes }) {
  let [fault, drawn] = [null, []];
  const lines = h("div.lines", { "aria-hidden": "true" });
  const field = h("textarea", {
    "aria-label": label,
    spellcheck: "false",
    autocapitalize: "off",
    ...attributes,
  });

  /** Only the lines between the first and the last that changed are made again. */
  function draw() {
    const wanted = field.value
      .split("\n")
      .map((text, at) => [text, at + 1 === fault?.line ? fault.column : null]);
    const isKept = (at) => String(wanted.at(at)) === String(drawn.at(at));
    const most = Math.min(wanted.length, drawn.length);
    let [head, tail] = [0, 0];
    while (head < most && isKept(head)) head++;
    while (head + tail < most && isKept(-1 - tail)) tail++;
    const next = lines.children[drawn.length - tail] ?? null;
    for (const old of [...lines.children].slice(head, drawn.length - tail)) old.remove();
    for (const [text, column] of wanted.slice(head, wanted.length - tail))
      lines.insertBefore(line(text, column, colours), next);
    drawn = wanted;
    field.setAttribute("aria-invalid", Boolean(fault));
  }

  /** Only a fault that the writer did not just type is scrolled to. */
  function mark(place, reveals = true) {
    fault = place;
    draw();
    const faulty = reveals && place && lines.querySelector(".faulty");
    if (faulty) element.scrollTop = faulty.offsetTop - element.clientHeight / 2;
  }

  function set(text) {
    field.value = text;
    field.setSelectionRange(0, 0);
    element.scrollTop = 0;
    mark(null);
  }

  field.addEventListener("input", () => mark(null));
  const element = h("div.editor", h("div.layers", lines, field));
  draw();
  return { element, field, set, mark };
}

/** `column` is that of a fault, from 1. It is 0 for the whole line, and null for none. */
function line(text, column, colours) {
  if (!column) return h("div", { class: column === 0 && "faulty" }, coloured(text, colours));
  const before = [...text].slice(0, column - 1).join("");
  const [, word, after] = text.slice(before.length).match(/^(\S*)(.*)/s);
  return h(
    "div.faulty",
    coloured(before, colours),
    h("mark", new Text(word)),
    coloured(after, colours),
  );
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
