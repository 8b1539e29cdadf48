// The dialog in which a reader gives a token, or gives it up.

import { becomeReader, hasToken, read } from "./api.js";
import { fill, h } from "./dom.js";
import { AFRESH, remember } from "./state.js";
import { openDialog, problem } from "./widgets.js";
import { world } from "./world.js";

export function askForToken() {
  const outcome = h("div");
  const field = h("input", {
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
    "aria-label": "Token",
  });

  async function onsubmit(event) {
    event.preventDefault();
    const token = field.value.trim();
    try {
      const { caller } = await read("world", { token });
      // The minds and moments in view may not be a confined reader's.
      if (caller.agent && world.caller) remember(AFRESH);
      becomeReader(token);
    } catch (error) {
      fill(outcome, problem(error));
    }
  }

  const buttons = [
    h("button.primary", "Use token"),
    hasToken() &&
      h("button", { type: "button", onclick: () => becomeReader(null) }, "Forget my token"),
    h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
  ];
  const advice = h(
    "p.lead",
    h("code", "tom-graph token create"),
    " makes one. It is kept in this tab only.",
  );
  const form = h("form", { onsubmit }, advice, field, outcome, h("div.tools", buttons));
  const dialog = openDialog("Read with a token", form);
}

export function readerLabel() {
  if (!hasToken() || !world.caller) return "Token…";
  const { name, agent, may_write } = world.caller;
  return [name, agent && `as ${agent}`, !may_write && "read-only"].filter(Boolean).join(" · ");
}
