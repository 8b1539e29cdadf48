// The form that reviews or resolves a conflict. Live updates leave a half-written note alone.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { askForToken } from "./reader.js";
import { get } from "./state.js";
import { problem } from "./widgets.js";
import { spaced } from "./words.js";
import { scenario, world } from "./world.js";

export const chosenConflict = () => ({ conflict: get("conflict"), subject: get("subject") });

export function reviewForm() {
  if (!world.caller.may_write) {
    const advice = h("p.source", "Reviewing takes a token that may write.");
    return {
      element: h("div.review", advice, h("button", { onclick: askForToken }, "Enter a token")),
      refresh() {},
    };
  }
  let conflict;
  const note = h("textarea", { rows: 3, "aria-label": "Note", placeholder: "Add a note" });
  const outcome = h("div.source", { role: "status" });

  async function send(status) {
    element.disabled = true;
    try {
      await post("explorer/review", {
        ...scenario(),
        ...chosenConflict(),
        status,
        note: note.value.trim() || null,
      });
      note.value = "";
      fill(outcome, `Saved as ${spaced(status)}.`);
    } catch (error) {
      fill(outcome, problem(error));
    }
    element.disabled = false;
  }

  function refresh() {
    if (get("conflict") === conflict) return;
    [conflict, note.value] = [get("conflict"), ""];
    fill(outcome);
  }

  const buttons = [
    h("button", { onclick: () => send("under-review") }, "Mark under review"),
    h("button.primary", { onclick: () => send("resolved") }, "Resolve"),
  ];
  const element = h(
    "fieldset.review",
    { "aria-label": "Review" },
    note,
    h("div.tools", buttons),
    outcome,
  );
  return { element, refresh };
}
