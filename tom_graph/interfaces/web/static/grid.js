// The table of minds against subjects.

import { h } from "./dom.js";
import { get, getAll, href } from "./state.js";
import { hrefOfMind } from "./widgets.js";
import { columnNote, mindName, valueText, verdicts } from "./words.js";

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export const chosenColumn = () => [get("subject"), get("predicate"), get("qualifier") ?? ""];

export function gridTable({ columns, baselines, rows }) {
  const heading = (column) =>
    h(
      "th",
      { scope: "col", title: column[0] },
      h("span.value", column[0]),
      h("small", columnNote(column)),
    );
  const table = h(
    "table.grid",
    {
      role: "grid",
      "aria-label": "Who believes what",
      onkeydown: moveFocus,
      onfocusin: takeTabStop,
    },
    h("thead", h("tr", h("td"), columns.items.map(heading))),
    h(
      "tbody.baselines",
      baselines.map((row) => rowOf(row, h("span.value", mindName(row.mind)))),
    ),
    h(
      "tbody",
      rows.map((row) => rowOf(row, wayIn(row.mind))),
    ),
  );
  const stop = table.querySelector("[aria-current]") ?? table.querySelector("a");
  stop.tabIndex = 0;
  return h("div.sheet", { "data-key": `sheet ${rows[0]?.mind}` }, table);
}

const rowOf = ({ mind, answers }, heading) =>
  h("tr", h("th", { scope: "row" }, heading), answers.map(cell));

function wayIn(mind) {
  const name = mind.at(-1);
  const link = {
    href: hrefOfMind(mind),
    title: `Look inside ${mindName(mind)}`,
    tabindex: -1,
    "data-key": `way in ${name}`,
  };
  const outer = mind.length > 1 && h("small", `as ${mindName(mind.slice(0, -1))} sees it`);
  return h("a.way-in", link, h("span.value", name), outer);
}

function cell(answer) {
  const { mind, subject, predicate, qualifier } = answer;
  const key = JSON.stringify([mind, subject, predicate, qualifier]);
  const isChosen = key === JSON.stringify([getAll("of"), ...chosenColumn()]);
  const link = {
    href: href({ of: mind, subject, predicate, qualifier }),
    title: valueText(answer),
    tabindex: -1,
    "aria-current": isChosen && "true",
    "data-key": key,
  };
  const marks = verdicts(answer);
  const notes = marks.map(({ kind, label }) => h(`small.${kind}`, label));
  const look = { class: marks.map(({ kind }) => kind).join(" ") };
  return h("td", look, h("a", link, h("span.value", valueText(answer)), notes));
}

/** The grid is one stop for the Tab key; the arrow keys move within it. */
function moveFocus(event) {
  const move = MOVES[event.key];
  if (!move || event.altKey || event.metaKey) return;
  const from = event.target.closest("td, th");
  const row = event.currentTarget.rows[from.parentElement.rowIndex + move[0]];
  row?.cells[from.cellIndex + move[1]]?.querySelector("a")?.focus();
  event.preventDefault();
}

function takeTabStop({ currentTarget, target }) {
  currentTarget.querySelector("[tabindex='0']").tabIndex = -1;
  target.tabIndex = 0;
}
