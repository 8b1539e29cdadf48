// Parts that several views use.

import { fill, h } from "./dom.js";
import { AFRESH, NOTHING_CHOSEN, go, href } from "./state.js";
import { count, counted } from "./words.js";

export const notice = (title, ...advice) => h("div.notice", h("strong", title), h("p", advice));
export const problem = (error) => h("p.problem", { role: "alert" }, withCode(error.message));
const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
export const badge = (kind, label) => h("span.badge", { class: kind }, label);
export const link = (changes, ...words) => h("a.plain", { href: href(changes) }, words);

/** A link can name a moment, an agent or a conflict that is gone, or is not this reader's. */
export function trouble(error) {
  const alert = (...parts) => h("div", { role: "alert" }, notice(...parts));
  if (error.field === "at")
    return alert(
      "That moment is not in this world",
      "Its event may have been retracted. ",
      link({ at: null, then: null }, "Go to now"),
    );
  if (error.field === "id") return alert("No such conflict", "There is none at this moment.");
  const isLost = [403, 404].includes(error.status) || error.field === "depth";
  return [problem(error), isLost && h("p", link(AFRESH, "Start again"))];
}

/** How many there are, and the way to the other pages. `what` is a singular noun. */
export function pager(what, { items, first, total, searching }, size, turn) {
  const button = (label, sign, isOpen, start) =>
    h(
      "button",
      {
        "aria-label": `${label} ${what}s`,
        "aria-disabled": !isOpen && "true",
        onclick: () => isOpen && turn(start),
      },
      sign,
    );
  const last = first + items.length;
  const isPart = items.length > 0 && items.length < total;
  return h(
    "div.pager",
    { "data-key": what },
    h(
      "span",
      isPart && `${count(first + 1)}–${count(last)} of `,
      counted(total, what),
      searching && h(items.length < size ? "span.searching" : "span.counting", " so far…"),
    ),
    isPart && button("Previous", "‹", first > 0, Math.max(0, first - size)),
    isPart && button("Next", "›", last < total, last),
  );
}

/** A list to choose from. `show` takes pairs of a value and its label. */
export function picker(label, onpick) {
  const element = h("select", { "aria-label": label, onchange: () => onpick(element.value) });
  function show(options, chosen) {
    fill(
      element,
      options.map(([value, text]) => h("option", { value, "data-key": value }, text)),
    );
    element.value = chosen;
  }
  return { element, show };
}

/** The panel beside a view, for whatever is chosen in it. */
export function sidePanel(...children) {
  const close = h("button.close", { "aria-label": "Close", onclick: closePanel }, "×");
  return h("aside.panel", { "aria-label": "Details", hidden: true, tabindex: -1 }, close, children);
}

/** The focus goes back to what was chosen. */
export function closePanel() {
  const section = document.querySelector("main > section");
  if (document.activeElement.closest(".panel"))
    (section.querySelector("[aria-current='true']") ?? section).focus();
  go(NOTHING_CHOSEN);
}

export function openDialog(title, ...content) {
  const onclose = () => dialog.remove();
  const dialog = h("dialog", { "aria-label": title, onclose }, h("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
