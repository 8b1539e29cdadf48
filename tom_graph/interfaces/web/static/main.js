// Puts the page together, and keeps it in step with the URL and the world.

import { beliefsView } from "./beliefs.js";
import { conflictsView } from "./conflicts.js";
import { fill, h } from "./dom.js";
import { header } from "./header.js";
import { predictionsView } from "./predictions.js";
import { askForToken } from "./reader.js";
import { sparqlView } from "./sparql.js";
import { NOTHING_CHOSEN, get, go } from "./state.js";
import { timeline } from "./time.js";
import { notice } from "./widgets.js";
import { catchUp, pinScenario, world } from "./world.js";

const POLL_MS = 1000;
const PAUSE_FACTOR = 3;
const VIEWS = {
  beliefs: { title: "Beliefs", make: beliefsView },
  conflicts: { title: "Conflicts", make: conflictsView },
  predictions: { title: "Predictions", make: predictionsView },
  sparql: { title: "SPARQL", make: sparqlView },
};
const SHORTCUTS = {
  "[": () => time.step(-1),
  "]": () => time.step(1),
  "/": () => main.querySelector("[type=search]")?.focus(),
  Escape: () => go(NOTHING_CHOSEN),
};

const [top, time, main] = [header(VIEWS), timeline(), h("main")];
let shown = null;

function refresh() {
  if (!world.caller) return null;
  pinScenario();
  const name = Object.hasOwn(VIEWS, get("view")) ? get("view") : "beliefs";
  if (shown?.name !== name) {
    shown = { name, ...VIEWS[name].make() };
    fill(main, shown.parts, time.element);
    document.title = `${VIEWS[name].title} · tom-graph`;
  }
  top.refresh(name);
  return Promise.all([time.refresh(), shown.refresh()]);
}

/** The pause grows with a round's length, so that an open page cannot keep a large world busy. */
async function follow() {
  const began = performance.now();
  try {
    if ((!document.hidden || !shown) && (await catchUp())) await refresh();
    top.showConnection(true);
  } catch (error) {
    top.showConnection(false);
    world.position = null;
    if (error.status === 401) return shown ? location.reload() : lockOut(error);
    if (!shown) fill(main, h("section", notice("The world cannot be read", error.message)));
  }
  setTimeout(follow, Math.max(POLL_MS, PAUSE_FACTOR * (performance.now() - began)));
}

function lockOut(error) {
  const button = h("button.primary", { onclick: askForToken }, "Enter a token");
  fill(main, h("section", notice("A token is needed", error.message, h("br"), button)));
}

function takeShortcut(event) {
  const isTyping = event.target.matches("textarea, select, [type=search], dialog *");
  if (
    isTyping ||
    event.metaKey ||
    (event.ctrlKey && !event.altKey) ||
    !Object.hasOwn(SHORTCUTS, event.key)
  )
    return;
  event.preventDefault();
  SHORTCUTS[event.key]();
}

document.body.append(top.element, main);
addEventListener("hashchange", refresh);
addEventListener("keydown", takeShortcut);
follow();
