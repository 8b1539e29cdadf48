// A query's results: rows, a yes or a no, or a graph.

import { fill, h } from "./dom.js";
import { notice, pager } from "./widgets.js";
import { count, mindName } from "./words.js";

const PAGE = 100;
const MOST_CHARACTERS = 200_000;

export function resultsView({ head, results, boolean, turtle }) {
  if (turtle !== undefined) {
    const cut =
      turtle.length > MOST_CHARACTERS &&
      h("p.lead", `The first ${count(MOST_CHARACTERS)} characters.`);
    return [cut, h("pre.sheet", new Text(turtle.slice(0, MOST_CHARACTERS)))];
  }
  if (!results)
    return notice(boolean ? "Yes" : "No", `The pattern has ${boolean ? "a" : "no"} match.`);
  if (!results.bindings.length) return notice("No rows", "The query ran, and nothing matched.");
  return h("div.rows", page(head.vars, results.bindings, 0));
}

function page(names, rows, first) {
  const items = rows.slice(first, first + PAGE);
  const turn = (start) => fill(document.querySelector(".rows"), page(names, rows, start));
  const heading = (name) => h("th", { scope: "col" }, name);
  const row = (cells) =>
    h(
      "tr",
      names.map((name) => term(cells[name])),
    );
  const table = h(
    "table.results",
    h("thead", h("tr", names.map(heading))),
    h("tbody", items.map(row)),
  );
  return [
    h("div.pagers", pager("row", { items, first, total: rows.length }, PAGE, turn)),
    h("div.sheet", table),
  ];
}

/** An IRI shows the name that it ends in, and is never a link: it may be anybody's. */
function term({ type, value = "" } = {}) {
  if (type !== "uri") return h("td", typeof value === "string" ? value : JSON.stringify(value));
  const last = value.match(/[^/#]+$/)?.[0] ?? value;
  const name = /mind-of\/[^/]+$/.test(value)
    ? mindName(last.split(":").map(decoded))
    : decoded(last);
  return h("td.iri", { title: value }, name);
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
