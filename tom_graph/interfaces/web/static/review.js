// The reviews of a conflict, and the form that adds one. A half-written note waits for its conflict.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { askForToken } from "./reader.js";
import { get } from "./state.js";
import { link, problem } from "./widgets.js";
import { spaced, timeText } from "./words.js";
import { confinement, listingDepth, scenario, world } from "./world.js";

export function reviewsView(reviews) {
  const review = ({ status, note, by, stored }) =>
    h(
      "blockquote",
      h("small", `${by ?? "Somebody"} marked it ${spaced(status)}, ${timeText(stored)}`),
      note,
    );
  return reviews.length > 0 && [h("h3", "Reviews"), reviews.map(review)];
}

/** Why a review would be refused. */
function obstacle() {
  if (world.draft) return "A draft's conflicts cannot be reviewed. Save it, or close it.";
  if (world.source !== "store") return "Reviews are kept in a store, and this is a data file.";
  if (confinement()) return "A reader who is confined to an agent cannot review.";
  if (!world.caller.may_write)
    return [
      "Reviewing takes a token that may write. ",
      h("button", { onclick: askForToken }, "Enter a token"),
    ];
  if (get("at"))
    return ["A review is of the conflict as it is now. ", link({ at: null }, "Go to now")];
  return null;
}

export function reviewForm(onsaved) {
  const unsent = new Map();
  let [shown, isSending] = [null, false];
  const note = h("textarea", {
    rows: 3,
    dir: "auto",
    "aria-label": "Note",
    placeholder: "Add a note",
    oninput: () => unsent.set(shown.id, note.value),
  });
  const [actions, outcome] = [h("div"), h("div.source", { role: "status" })];
  const element = h("div.review", { hidden: true }, note, actions, outcome);

  async function send(status) {
    if (isSending) return;
    const { id, subject } = shown;
    isSending = true;
    try {
      const review = { conflict: id, subject, status, note: note.value.trim() || null };
      const saved = await post("explorer/review", {
        ...scenario(),
        ...review,
        depth: listingDepth(),
      });
      unsent.delete(id);
      if (shown?.id === id) {
        note.value = "";
        fill(outcome, `Saved. The conflict is ${spaced(saved.status)}.`);
      }
      onsaved();
    } catch (error) {
      fill(outcome, problem(error));
    }
    isSending = false;
  }

  function show(conflict) {
    if (conflict?.id !== shown?.id) {
      note.value = unsent.get(conflict?.id) ?? "";
      fill(outcome);
    }
    shown = conflict;
    element.hidden = !conflict;
    const why = obstacle();
    note.hidden = Boolean(why);
    const button = (selector, status, label) => h(selector, { onclick: () => send(status) }, label);
    const buttons = conflict?.current
      ? [
          button("button", "under-review", "Mark under review"),
          button("button.primary", "resolved", "Resolve"),
        ]
      : button("button", "resolved", "Add the note");
    fill(actions, why ? h("p.source", why) : h("div.tools", buttons));
  }
  return { element, show };
}
