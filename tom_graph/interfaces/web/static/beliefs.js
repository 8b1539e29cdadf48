// The view of who believes what, with the proof of the chosen answer beside it.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { chosenColumn, gridTable } from "./grid.js";
import { loader } from "./loader.js";
import { proofView } from "./proof.js";
import { get, getAll, getCount, go } from "./state.js";
import { badge, breadcrumbs, notice, pager, searchBoxes, searched, sidePanel } from "./widgets.js";
import { mindName, verdicts } from "./words.js";
import { mind, moment, world } from "./world.js";

const ROWS = 25;
const COLUMNS = 5;

export function beliefsView() {
  const [heading, sheet, proof] = [h("div"), h("div"), h("div", { "aria-live": "polite" })];
  const searches = searchBoxes();
  const onchange = () => go({ wrong: wrong.checked, row: null, column: null });
  const wrong = h("input", { type: "checkbox", onchange });
  const tools = h(
    "div.tools",
    searches.elements,
    !world.caller.agent && h("label.switch", wrong, "Wrong only"),
  );
  const panel = sidePanel(proof);
  const refreshProof = loader(proof, loadCell, showCell);
  const refreshGrid = loader(sheet, loadGrid, showGrid, ({ columns }) => columns.searching);

  function refresh() {
    fill(heading, breadcrumbs(), h("p.lead", lead(mind())));
    searches.refresh();
    wrong.checked = isWrongOnly();
    panel.hidden = !get("subject");
    return Promise.all([refreshGrid(), panel.hidden || refreshProof()]);
  }
  return { parts: [h("section", heading, tools, sheet), panel], refresh };
}

const isWrongOnly = () => Boolean(get("wrong")) && !world.caller.agent;

function lead(chain) {
  if (!chain.length)
    return "What each agent believes. Choose an answer for its proof, or a name to look inside that mind.";
  return `What ${chain.join(" thinks ")} thinks the others believe.`;
}

function loadGrid() {
  return post("explorer/grid", {
    ...moment(),
    mind: mind(),
    ...searched(),
    wrong_only: isWrongOnly(),
    first_row: getCount("row"),
    rows: ROWS,
    first_column: getCount("column"),
    columns: COLUMNS,
  });
}

function showGrid(grid) {
  const { rows } = grid;
  const { items: columns, more, searching } = grid.columns;
  const agents = { what: "agents", first: getCount("row"), size: ROWS, shown: rows.length };
  const subjects = {
    what: "subjects",
    first: getCount("column"),
    size: COLUMNS,
    shown: columns.length,
  };
  return [
    h(
      "div.pagers",
      pager({ ...agents, total: grid.total_rows, turn: (row) => go({ row }) }),
      pager({ ...subjects, more, turn: turnColumns }),
    ),
    columns.length > 0 && gridTable(grid),
    !searching && emptiness(columns, rows),
  ];
}

/** Where rows are chosen by their answers, other columns have other rows. */
const turnColumns = (column) =>
  go({ column, ...((isWrongOnly() || world.caller.agent) && { row: null }) });

function emptiness(columns, rows) {
  if (columns.length && rows.length) return null;
  if (get("agents") || get("subjects"))
    return notice("Nothing matches", "Try a shorter part of the name.");
  if (columns.length || getCount("column"))
    return notice("Nobody else", "No other mind has a row on this page.");
  if (isWrongOnly())
    return notice("Nobody is wrong", "No answer is false or misattributed at this moment.");
  return notice(
    "No beliefs yet",
    "They appear as soon as events or records are added, as with ",
    h("code", "tom-graph add"),
    ".",
  );
}

function loadCell() {
  const [subject, predicate, qualifier] = chosenColumn();
  return post("explorer/cell", { ...moment(), mind: getAll("of"), subject, predicate, qualifier });
}

function showCell(answer) {
  const { mind: chain, subject, values, confidence, strength } = answer;
  const figure = (name, value) => h("span.figure", `${name} ${Number(value.toFixed(2))}`);
  return [
    h("h2", `${mindName(chain)} on ${subject}`),
    h(
      "p.badges",
      verdicts(answer).map(({ kind, label }) => badge(kind, label)),
      chain.length > 0 &&
        values.length > 0 && [figure("confidence", confidence), figure("evidence", strength)],
    ),
    proofView(answer.proof),
  ];
}
