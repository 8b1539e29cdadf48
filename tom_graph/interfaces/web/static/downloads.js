// Taking things away. Each file comes from a route that keeps to the reader's rights.

import { request, sending, unanswered } from "./api.js";
import { fill, h } from "./dom.js";
import { searched } from "./finding.js";
import { get } from "./state.js";
import { openDialog, problem } from "./widgets.js";
import { depthNote } from "./words.js";
import { listingDepth, moment, scenarioInView, world } from "./world.js";

const KEPT_MS = 60_000;
const OFFERS = {
  "Tables, for a spreadsheet": [
    { label: "Beliefs as CSV", table: "beliefs", ending: "-beliefs.csv" },
    { label: "Conflicts as CSV", table: "conflicts", ending: "-conflicts.csv" },
  ],
  "The world, as RDF": [
    { label: "Turtle", ending: ".ttl", format: "turtle" },
    { label: "TriG", ending: ".trig", format: "trig" },
    { label: "JSON-LD", ending: ".jsonld", format: "jsonld" },
  ],
};

export function saveAs(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, KEPT_MS, href);
}

export function offerDownloads() {
  const [outcome, leaving] = [h("div.source", { role: "status" }), new AbortController()];

  async function download({ table, ending, format }) {
    const name = (scenarioInView().name || "world") + ending;
    const [route, what] = table
      ? ["explorer/table", { of: table, ...searched() }]
      : ["export", { format }];
    const fields = { ...moment(), depth: listingDepth(), ...what };
    fill(outcome, `Making ${name}…`);
    try {
      const options = { ...sending(fields, "*/*"), signal: leaving.signal };
      saveAs(await (await request(`api/${route}`, options)).blob().catch(unanswered), name);
      fill(outcome, `Made ${name}.`);
    } catch (error) {
      fill(outcome, problem(error));
    }
  }

  const button = (offer) => h("button", { onclick: () => download(offer) }, offer.label);
  const dialog = openDialog(
    "Download",
    h(
      "p.lead",
      `All that you may see of this scenario, ${get("at") ? "at the chosen moment" : "as it is now"}`,
      world.draft && !world.draft.alone && ", with your draft",
      ". ",
      depthNote(listingDepth()),
    ),
    searchNote(),
    Object.entries(OFFERS).map(([heading, offers]) => [
      h("h3", heading),
      h("div.tools", offers.map(button)),
    ]),
    outcome,
    h("button", { onclick: () => dialog.close() }, "Close"),
  );
  dialog.addEventListener("close", () => leaving.abort());
}

function searchNote() {
  const searches = Object.entries(searched()).filter(([, text]) => text.trim());
  const words = searches.map(([key, text]) => `the ${key} that match “${text}”`).join(" and ");
  return words ? h("p.lead", `The tables keep to ${words}. The RDF has everything.`) : null;
}
