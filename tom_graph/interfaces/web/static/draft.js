// The playground: a story, a table or records that every view reads as it is typed.
//
// It is kept in this tab, and sent with each request. The server stores none of it.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { editor, placeOf } from "./editor.js";
import { afterPause } from "./loader.js";
import { askToSave } from "./saving.js";
import { AFRESH, adjust, go } from "./state.js";
import { link, picker, problem } from "./widgets.js";
import { count } from "./words.js";
import { scenario, world } from "./world.js";

const KEY = "tom-graph.draft";
const TYPING_PAUSE_MS = 250;
const COLOURS = /(?<comment>^# .*)|(?<name>"(?:[^"\\]|\\.)*"(?=\s*:))/g;
const FORMATS = [
  ["", "Any format"],
  ["story", "Story"],
  ["csv", "Table"],
  ["json", "Records"],
];
const BY_SUFFIX = { txt: "story", csv: "csv", tsv: "csv", json: "json", jsonl: "json" };
const ANOTHER_WORLD = { ...AFRESH, scenario: null, instance: null };
const BLANK = { text: "", format: null, alone: false };

/** `redraw` is called whenever `world.draft` has changed. */
export function draftPanel(redraw) {
  const kept = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  let { typed = BLANK, isEdited = false } = kept;
  world.draft = kept.readable ?? null;

  const check = afterPause(TYPING_PAUSE_MS, () => apply(false));
  const text = editor({
    label: "Draft",
    colours: COLOURS,
    placeholder: "Sally and Anne are in the room.\nSally puts the marble in the basket.",
    oninput() {
      [typed, isEdited] = [{ ...typed, text: text.field.value }, true];
      keep();
      check();
    },
  });
  const format = picker("Format", (value) => change({ format: value || null }));
  const footing = picker("Footing", (value) => change({ alone: value === "alone" }));
  const [title, outcome] = [h("h2"), h("div.outcome", { role: "status" })];
  const file = h("input", {
    type: "file",
    hidden: true,
    async onchange() {
      await take(file.files[0]);
      file.value = "";
    },
  });
  const save = h("button", { onclick: () => askToSave(typed, whenSaved) }, "Save…");
  const element = h(
    "aside.draft",
    { "aria-label": "Playground", hidden: !kept.isOpen },
    h(
      "div.tools",
      title,
      link({ view: "start" }, "Examples"),
      h("button", { onclick: () => file.click() }, "Open…"),
      h("button", { "aria-label": "Close the draft", onclick: close }, "×"),
    ),
    text.element,
    outcome,
    h("div.tools", footing.element, format.element, save, file),
  );

  const hasWork = () => isEdited && typed.text.trim() !== "";

  function keep() {
    const state = { typed, isEdited, readable: world.draft, isOpen: !element.hidden };
    sessionStorage.setItem(KEY, JSON.stringify(state));
  }

  function use(draft) {
    const isAnotherWorld = Boolean(draft?.alone) !== Boolean(world.draft?.alone);
    world.draft = draft;
    keep();
    if (isAnotherWorld) adjust(ANOTHER_WORLD);
    redraw();
  }

  /** While the text cannot be read, the views keep to the last that could. */
  async function apply(reveals = true) {
    const draft = typed;
    const isBlank = !draft.text.trim();
    const isCurrent = () => draft === typed && !element.hidden;
    const where = draft.alone || world.draft?.alone ? {} : scenario();
    try {
      await post("explorer/scenarios", { ...where, draft });
      if (!isCurrent()) return;
      text.mark(null);
      fill(
        outcome,
        isBlank
          ? "Type a story, or paste or drop a table or records."
          : "✓ Read. Nothing is stored.",
      );
      use(isBlank && !draft.alone ? null : draft);
    } catch (error) {
      if (!isCurrent()) return;
      text.mark(placeOf(error), reveals);
      fill(outcome, problem(error), "The views show the last text that could be read.");
    }
  }

  function change(changes) {
    typed = { ...typed, ...changes };
    if (typed.alone !== Boolean(world.draft?.alone))
      use(typed.alone ? { ...BLANK, alone: true } : null);
    refresh();
    return apply();
  }

  /** With some fields of a draft, or else with what was last typed. Gives whether it did. */
  async function open(changes = {}) {
    const replaces = "text" in changes;
    if (replaces && hasWork() && !confirm("Replace what you have typed?")) return false;
    element.hidden = false;
    if (!changes.text) text.field.focus();
    if (replaces) {
      isEdited = false;
      text.set(changes.text);
      world.draft &&= { ...world.draft, text: "", format: null };
    }
    await change({ ...changes, ...(world.source === "nothing" && { alone: true }) });
    redraw();
    return true;
  }

  function close() {
    element.hidden = true;
    use(null);
    document.querySelector("main > section").focus();
  }

  function whenSaved(where) {
    typed = BLANK;
    text.set("");
    close();
    go({ scenario: null, instance: null, ...where });
  }

  async function take(chosen) {
    const alone = element.hidden || typed.alone;
    try {
      const content = await textOf(chosen);
      const format = BY_SUFFIX[chosen.name.split(".").at(-1).toLowerCase()] ?? null;
      if (await open({ text: content, format, alone })) adjust({ ...AFRESH, view: null });
    } catch (error) {
      if (element.hidden) await open();
      fill(outcome, problem(error));
    }
  }

  function refresh() {
    fill(title, typed.alone ? "Playground" : "What if…");
    format.show(FORMATS, typed.format ?? "");
    footing.show(
      [
        ["top", "On this world"],
        ["alone", "On its own"],
      ],
      typed.alone ? "alone" : "top",
    );
    footing.element.hidden = world.source === "nothing";
  }

  text.set(typed.text);
  const resume = () => element.hidden || apply();
  return { element, hasWork, open, take, refresh, resume };
}

async function textOf(file) {
  const tooLong = new Error(
    `${file.name} has over ${count(world.longest_draft)} characters. Give it to \`tom-graph serve\` instead.`,
  );
  if (file.size > 4 * world.longest_draft) throw tooLong;
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save a spreadsheet as “CSV UTF-8”.`);
  }
  if (text.length > world.longest_draft) throw tooLong;
  return text;
}
