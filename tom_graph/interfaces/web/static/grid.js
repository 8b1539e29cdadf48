// The table of minds against subjects.

import { choosing, chosenCell } from "./answer.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { hrefOfMind, noMatch, searched } from "./finding.js";
import { NOTHING_CHOSEN, getCount, go, remember } from "./state.js";
import { notice, pager } from "./widgets.js";
import { columnNote, mindName, valueText, verdicts } from "./words.js";
import { confinement, mind, moment, world } from "./world.js";

const ROWS = 25;
const COLUMNS = 5;
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

export const loadGrid = () =>
  post("explorer/grid", {
    ...moment(),
    mind: mind(),
    ...searched(),
    first_row: getCount("row"),
    rows: ROWS,
    first_column: getCount("column"),
    columns: COLUMNS,
    keep: chosenCell() || null,
  });

export function showGrid(grid) {
  const { columns, rows, first_row: first, total_rows: total } = grid;
  if (!columns.total && !columns.searching)
    return (
      noMatch(["subjects"]) ??
      notice(
        "No beliefs yet",
        world.has_messages
          ? "A message gives beliefs only through the claims that come with it."
          : "They appear with the first event or record about anything.",
      )
    );
  if (!columns.searching) remember({ row: first, column: columns.first });
  // A confined reader's rows are those who hold something, so other columns have other rows.
  const turnColumns = (column) =>
    go({ ...NOTHING_CHOSEN, column, ...(confinement() && { row: null }) });
  return [
    h(
      "div.pagers",
      pager("agent", { items: rows, first, total }, ROWS, (row) => go({ ...NOTHING_CHOSEN, row })),
      pager("subject", columns, COLUMNS, turnColumns),
    ),
    columns.items.length > 0 && gridTable(grid),
    columns.items.length > 0 && !rows.length && noMatch(["agents"]),
  ];
}

function gridTable({ columns, baselines, rows }) {
  const heading = (column) =>
    h(
      "th",
      { scope: "col", "data-key": JSON.stringify(column) },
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
    h(
      "thead",
      h("tr", h("td"), columns.items.map(heading)),
      baselines.map((row) => rowOf("tr.baseline", row, h("span.value", mindName(row.mind)))),
    ),
    h(
      "tbody",
      rows.map((row) => rowOf("tr", row, wayIn(row.mind))),
    ),
  );
  const stop = table.querySelector("[aria-current]") ?? table.querySelector("a");
  stop.tabIndex = 0;
  return h("div.sheet", { "data-key": "sheet" }, table);
}

const rowOf = (selector, { mind, answers }, heading) =>
  h(
    selector,
    { "data-key": JSON.stringify(mind) },
    h("th", { scope: "row" }, heading),
    answers.map(cell),
  );

function wayIn(mind) {
  const link = { href: hrefOfMind(mind), title: `Look inside ${mindName(mind)}`, tabindex: -1 };
  const outer = mind.length > 1 && h("small", `as ${mindName(mind.slice(0, -1))} sees it`);
  return h("a.way-in", link, h("span.value", mind.at(-1)), outer);
}

function cell(answer) {
  const { subject, predicate, qualifier } = answer;
  const marks = verdicts(answer);
  const notes = marks.map(({ kind, label }) => h("small", { class: kind }, label));
  return h(
    "td",
    {
      class: marks.map(({ kind }) => kind).join(" "),
      "data-key": JSON.stringify([subject, predicate, qualifier]),
    },
    h("a", { ...choosing(answer), tabindex: -1 }, h("span.value", valueText(answer)), notes),
  );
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
