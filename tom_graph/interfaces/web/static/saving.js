// The dialog that keeps a draft: as a file, or in the store for one who may write.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { saveAs } from "./downloads.js";
import { askForToken } from "./reader.js";
import { openDialog, problem } from "./widgets.js";
import { scenarioName } from "./words.js";
import { scenario, scenarioInView, world } from "./world.js";

/** `onsaved` gets the fields that name the scenario. */
export function askToSave(draft, onsaved) {
  const outcome = h("div");
  const namesItsOwn = world.scenarios.every(({ name, instance }) => name || instance);
  const name =
    draft.alone &&
    !namesItsOwn &&
    h("input", {
      type: "text",
      required: true,
      "aria-label": "Scenario's name",
      placeholder: "A name for the new scenario",
    });

  async function onsubmit(event) {
    event.preventDefault();
    const where = name ? { scenario: name.value.trim() } : draft.alone ? {} : scenario();
    event.submitter.disabled = true;
    try {
      // On top of another scenario, it would not mean what the views have shown.
      const taken = name ? await post("explorer/scenarios", {}) : [];
      if (taken.some((each) => each.name === where.scenario && !each.instance))
        throw new Error("A scenario has this name. Choose another.");
      await post("explorer/save", { ...where, draft });
      dialog.close();
      onsaved(where);
    } catch (error) {
      fill(outcome, problem(error));
    }
    event.submitter.disabled = false;
  }

  function inTheStore() {
    if (world.source !== "store")
      return h(
        "p.lead",
        "No store is served. ",
        h("code", "tom-graph add"),
        " makes one from the file.",
      );
    if (!world.caller.may_write)
      return h(
        "p.lead",
        "That takes a token that may write. ",
        h("button", { onclick: askForToken }, "Enter a token"),
      );
    const place = draft.alone
      ? "It is added as it stands"
      : `It is added to “${scenarioName(scenarioInView())}”`;
    const button = h("button.primary", "Save to the store");
    return h(
      "form",
      { onsubmit },
      h("p.lead", `${place}, for every reader.`),
      name,
      outcome,
      h("div.tools", button),
    );
  }

  const download = () => saveAs(new Blob([draft.text]), `draft.${suffixOf(draft)}`);
  const dialog = openDialog(
    "Save the draft",
    h("h3", "In the store"),
    inTheStore(),
    h("h3", "As a file"),
    h(
      "div.tools",
      h("button", { onclick: download }, "Download the text"),
      h("button", { onclick: () => dialog.close() }, "Close"),
    ),
  );
}

function suffixOf({ format, text }) {
  if (format) return format === "story" ? "txt" : format;
  if (/^\s*[[{]/.test(text)) return "json";
  return /^(.*[,;\t])?"?(entity|event|declare)"?[,;\t]/i.test(text) ? "csv" : "txt";
}
