// The view of one subject in pictures: who believed what and when, and who told whom.

import { answerPanel, choosing } from "./answer.js";
import { post } from "./api.js";
import { h } from "./dom.js";
import { saveAs } from "./downloads.js";
import { noMatch, searchBoxes, searched, trail } from "./finding.js";
import { loader } from "./loader.js";
import { NOTHING_CHOSEN, getAll, go } from "./state.js";
import { notice, picker } from "./widgets.js";
import { columnNote, count } from "./words.js";
import { mind, moment } from "./world.js";

const SVG = "http://www.w3.org/2000/svg";
const MOST_OFFERED = 100;

export function picturesView() {
  const [minds, sheets, panel] = [trail(), h("div"), answerPanel()];
  const searches = searchBoxes("Find an agent", "Find a subject");
  const subjects = picker("Subject", (value) =>
    go({ ...NOTHING_CHOSEN, matter: JSON.parse(value) }),
  );
  const refreshSheets = loader(
    sheets,
    load,
    show,
    ({ matter, columns }) => !matter && columns.searching,
  );

  function show({ columns, matter, timeline, tellings }) {
    const slots = new Map(
      [...columns.items, matter ?? []].map((slot) => [JSON.stringify(slot), slot]),
    );
    slots.delete("[]");
    const options = [...slots].map(([key, slot]) => [key, `${slot[0]}: ${columnNote(slot)}`]);
    subjects.show(options, JSON.stringify(matter));
    subjects.element.hidden = !matter;
    if (!matter)
      return columns.searching
        ? h("p.searching", "Searching…")
        : (noMatch() ?? notice("Nothing to draw", "No event or record is about anything yet."));
    return [
      columns.more &&
        h(
          "p.source",
          `The list has the first ${count(MOST_OFFERED)} subjects. Search for any other.`,
        ),
      figure("Timeline", timeline, matter),
      figure("Who told whom", tellings, matter),
    ];
  }

  function refresh() {
    minds.refresh();
    searches.refresh();
    return Promise.all([refreshSheets(), panel.refresh()]);
  }
  const lead = h(
    "p.lead",
    "One subject over time. Choose a belief for its proof as it stood then.",
  );
  const tools = h("div.tools", subjects.element, searches.elements);
  return { content: [minds.element, lead, tools, sheets], panel: panel.element, refresh };
}

async function load() {
  const { agents, subjects } = searched();
  const view = { ...moment(), mind: mind() };
  const { columns } = await post("explorer/grid", {
    ...view,
    subjects,
    rows: 0,
    columns: MOST_OFFERED,
  });
  const [named, predicate, qualifier = ""] = getAll("matter");
  const asked = predicate && [named, predicate, qualifier];
  const isOffered = columns.items.some((slot) => String(slot) === String(asked));
  const matter = asked && (isOffered || !subjects) ? asked : columns.items[0];
  if (!matter) return { columns };
  const topic = { ...view, agents, subject: matter[0], predicate: matter[1] };
  const timeline = await post("explorer/timeline", { ...topic, qualifier: matter[2] });
  return { columns, matter, timeline, tellings: await post("explorer/tellings", topic) };
}

function figure(name, { svg, elements }, matter) {
  const save = () => saveAs(new Blob([svg], { type: "image/svg+xml" }), `${name} ${matter[0]}.svg`);
  return h(
    "figure",
    { "aria-label": name },
    h("div.sheet", { onscroll: pinNames }, drawn(elements, matter)),
    h("figcaption", h("button", { onclick: save }, "Download SVG")),
  );
}

/** A run of a lane becomes a link to its proof. */
function drawn({ tag, attributes, children }, matter) {
  const { xmlns, "data-answer": answer, ...own } = attributes;
  const element = document.createElementNS(SVG, answer ? "a" : tag);
  if (answer) {
    const [{ mind, at }, [subject, predicate, qualifier]] = [JSON.parse(answer), matter];
    Object.assign(
      own,
      choosing({ mind, subject, predicate, qualifier }, at === null ? null : String(at)),
    );
  }
  for (const [name, value] of Object.entries(own))
    if (value !== false) element.setAttribute(name, value);
  element.append(...children.map((child) => (child.tag ? drawn(child, matter) : child)));
  return element;
}

const pinNames = ({ target }) =>
  target.querySelector("[data-pinned]")?.style.setProperty("translate", `${target.scrollLeft}px`);
