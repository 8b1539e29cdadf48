// The view of conflicts, with the proof and the review of the chosen one beside it.

import { post } from "./api.js";
import { h } from "./dom.js";
import { loader } from "./loader.js";
import { proofView } from "./proof.js";
import { chosenConflict, reviewForm } from "./review.js";
import { FROM_THE_TOP, get, getCount, go, href } from "./state.js";
import { badge, notice, pager, searchBoxes, searched, sidePanel } from "./widgets.js";
import { spaced } from "./words.js";
import { moment } from "./world.js";

const PAGE = 20;
const KINDS = [
  "false-belief",
  "misattribution",
  "disagreement",
  "inconsistency",
  "contested-fact",
  "violation",
];
const STATUSES = ["detected", "under-review", "resolved"];

export function conflictsView() {
  const [list, details, review] = [h("div"), h("div"), reviewForm()];
  const filters = {
    kind: filter("kind", "Kind", KINDS),
    status: filter("status", "Status", STATUSES),
  };
  const [searches, panel] = [searchBoxes(), sidePanel(details, review.element)];
  const refreshList = loader(list, loadList, showList, ({ searching }) => searching);
  const refreshDetails = loader(details, loadDetails, showDetails);

  function refresh() {
    for (const [key, select] of Object.entries(filters)) select.value = get(key) ?? "";
    searches.refresh();
    review.refresh();
    panel.hidden = !get("conflict");
    return Promise.all([refreshList(), panel.hidden || refreshDetails()]);
  }
  const lead = h(
    "p.lead",
    "Where a mind clashes with reality, another mind, itself or a directive.",
  );
  const tools = h("div.tools", searches.elements, Object.values(filters));
  return { parts: [h("section", h("h1", "Conflicts"), lead, tools, list), panel], refresh };
}

function filter(key, label, values) {
  const onchange = ({ target }) => go({ ...FROM_THE_TOP, [key]: target.value });
  const options = values.map((value) => h("option", { value }, spaced(value)));
  return h(
    "select",
    { "aria-label": label, onchange },
    h("option", { value: "" }, `Any ${key}`),
    options,
  );
}

const loadDetails = () => post("explorer/conflict", { ...moment(), ...chosenConflict() });

function loadList() {
  const page = { first: getCount("row"), count: PAGE };
  const filters = { kind: get("kind"), status: get("status"), ...searched() };
  return post("explorer/conflict-page", { ...moment(), ...filters, ...page });
}

const badges = ({ kind, status }) =>
  h("p.badges", badge(kind, spaced(kind)), badge(status, spaced(status)));

function showList({ items: conflicts, more, searching }) {
  const turn = (row) => go({ ...FROM_THE_TOP, row });
  const pages = pager({
    what: "conflicts",
    first: getCount("row"),
    size: PAGE,
    shown: conflicts.length,
    more,
    turn,
  });
  const advice = ["kind", "status", "agents", "subjects"].some(get)
    ? "None fits these filters."
    : "None that you may see, at this moment.";
  return [
    h("div.pagers", pages),
    conflicts.length
      ? h("ul.cards", conflicts.map(card))
      : !searching && notice("No conflicts", advice),
  ];
}

function card(conflict) {
  const { id, subject, description } = conflict;
  const link = {
    href: href({ conflict: id, subject }),
    "aria-current": id === get("conflict") && "true",
    "data-key": id,
  };
  return h("li", h("a.card", link, badges(conflict), h("p", description)));
}

function showDetails({ conflict, proof }) {
  const { subject, current, notes } = conflict;
  return [
    h("h2", `Conflict on ${subject}`),
    badges(conflict),
    proofView(proof),
    !current && h("p.source", "Its cause has gone."),
    notes.length > 0 && [h("h3", "Notes"), notes.map((note) => h("blockquote", note))],
  ];
}
