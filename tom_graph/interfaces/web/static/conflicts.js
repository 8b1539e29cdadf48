// The view of conflicts, with the proof and the review of the chosen one beside it.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { proofView } from "./proof.js";
import { reviewForm } from "./review.js";
import { FROM_THE_TOP, get, getCount, go, href } from "./state.js";
import { badge, loader, notice, pager, sidePanel } from "./widgets.js";
import { spaced } from "./words.js";
import { moment } from "./world.js";

const PAGE = 20;
const KINDS = ["false-belief", "misattribution", "disagreement", "inconsistency", "contested-fact", "violation"];
const STATUSES = ["detected", "under-review", "resolved"];

export function conflictsView() {
  const [list, details, review] = [h("div"), h("div"), reviewForm()];
  const filters = { kind: filter("kind", "Kind", KINDS), status: filter("status", "Status", STATUSES) };
  const panel = sidePanel(details, review.element);
  const refreshList = loader(list, load, (page) => {
    const chosen = page.conflicts.find(({ id }) => id === get("conflict"));
    panel.hidden = !chosen;
    if (chosen) {
      fill(details, showDetails(chosen, page.proof));
      review.open(chosen);
    }
    return showList(page);
  });

  function refresh() {
    for (const [key, select] of Object.entries(filters)) select.value = get(key) ?? "";
    return refreshList();
  }
  const lead = h("p.lead", "Where a mind clashes with reality, another mind, itself or a directive.");
  return { parts: [h("section", h("h1", "Conflicts"), lead, h("div.tools", Object.values(filters)), list), panel], refresh };
}

function filter(key, label, values) {
  const onchange = ({ target }) => go({ ...FROM_THE_TOP, [key]: target.value });
  const options = values.map((value) => h("option", { value }, spaced(value)));
  return h("select", { "aria-label": label, onchange }, h("option", { value: "" }, `Any ${key}`), options);
}

function load() {
  const page = { first: getCount("row"), count: PAGE, explain: get("conflict") };
  return post("explorer/conflict-page", { ...moment(), kind: get("kind"), status: get("status"), ...page });
}

const badges = ({ kind, status }) => h("p.badges", badge(kind, spaced(kind)), badge(status, spaced(status)));

function showList({ conflicts, more }) {
  const turn = (row) => go({ ...FROM_THE_TOP, row });
  const pages = pager({ what: "conflicts", first: getCount("row"), size: PAGE, shown: conflicts.length, more, turn });
  const advice = get("kind") || get("status") ? "None of this kind and status." : "None that you may see, at this moment.";
  return [h("div.pagers", pages), conflicts.length ? h("ul.cards", conflicts.map(card)) : notice("No conflicts", advice)];
}

function card(conflict) {
  const { id, description } = conflict;
  const link = { href: href({ conflict: id }), "aria-current": id === get("conflict") && "true", "data-key": id };
  return h("li", h("a.card", link, badges(conflict), h("p", description)));
}

function showDetails(conflict, proof) {
  const { subject, current, notes } = conflict;
  return [
    h("h2", `Conflict on ${subject}`),
    badges(conflict),
    proofView(proof),
    !current && h("p.source", "Its cause has gone."),
    notes.length > 0 && [h("h3", "Notes"), notes.map((note) => h("blockquote", note))],
  ];
}
