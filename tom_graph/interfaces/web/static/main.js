// Puts the page together, and keeps it in step with the URL, the draft and the world.

import { askBox } from "./ask.js";
import { beliefsView } from "./beliefs.js";
import { conflictsView } from "./conflicts.js";
import { connection } from "./connection.js";
import { fill, h } from "./dom.js";
import { offerDownloads } from "./downloads.js";
import { draftPanel } from "./draft.js";
import { header } from "./header.js";
import { messagesView } from "./messages.js";
import { picturesView } from "./pictures.js";
import { predictionsView } from "./predictions.js";
import { askForToken } from "./reader.js";
import { sparqlView } from "./sparql.js";
import { startView } from "./start.js";
import { AFRESH, get } from "./state.js";
import { timeline } from "./time.js";
import { closePanel, link, notice, problem } from "./widgets.js";
import { scenarioName } from "./words.js";
import { isScenarioKnown, scenarioInView, survey, world } from "./world.js";

const VIEWS = {
  beliefs: { title: "Beliefs", make: beliefsView },
  pictures: { title: "Pictures", make: picturesView },
  conflicts: { title: "Conflicts", make: conflictsView },
  predictions: { title: "Predictions", make: predictionsView },
  messages: { title: "Messages", make: messagesView, isOffered: () => world.has_messages },
  sparql: { title: "SPARQL", make: sparqlView },
  start: { title: "Examples", make: () => startView(draft), isOffered: () => false },
};
const SHORTCUTS = {
  "[": () => time.step(-1),
  "]": () => time.step(1),
  "/": () => section.querySelector("[type=search]")?.focus(),
  Escape: closePanel,
};

const server = connection();
const [top, time, ask, draft] = [header(server.light), timeline(), askBox(), draftPanel(refresh)];
const whatIf = h("button", { onclick: () => draft.open() }, "What if…");
const supposed = h("p.supposed", "You are seeing the world as it would be with your draft.");
const download = h("button", { onclick: offerDownloads }, "Download…");
const bar = h(
  "div.bar",
  { hidden: true },
  h("div.tools", ask.form, whatIf, download),
  supposed,
  ask.answer,
);
const [message, stage, beside] = [h("div"), h("div"), h("div.beside")];
const section = h("section", { tabindex: -1 }, bar, message, stage);
const side = h("div.side", draft.element, time.element);

/** Each is made once, so what was typed into it outlasts a visit to another. */
const made = {};
let [shown, revealed] = [null, null];

async function refresh() {
  if (!world.caller) return;
  let obstacle = null;
  try {
    await survey();
    if (!isScenarioKnown()) obstacle = noSuchScenario();
  } catch (error) {
    if (error.status === 0 && shown) return; // The banner says so.
    obstacle = problem(error);
  }
  const isEmpty = world.source === "nothing" && draft.element.hidden;
  const name = isEmpty ? "start" : Object.hasOwn(VIEWS, get("view")) ? get("view") : "beliefs";
  const tabs = Object.entries(VIEWS).filter(
    ([each, { isOffered }]) => (each === name && !isEmpty) || (isOffered?.() ?? !isEmpty),
  );
  top.refresh(
    tabs.map(([each, { title }]) => [each, title]),
    name,
  );
  draft.refresh();
  fill(message, obstacle);
  stage.hidden = beside.hidden = Boolean(obstacle);
  bar.hidden = time.element.hidden = Boolean(obstacle) || name === "start";
  whatIf.hidden = !draft.element.hidden;
  supposed.hidden = !world.draft || world.draft.alone;
  if (obstacle) return;
  await Promise.all([
    turnTo(name).refresh(),
    bar.hidden || time.refresh(),
    bar.hidden || ask.refresh(),
  ]);
  revealChoice();
}

function turnTo(name) {
  const view = (made[name] ??= VIEWS[name].make());
  if (shown !== view) {
    stage.replaceChildren(...[view.content].flat());
    beside.replaceChildren(view.panel ?? "");
    document.title = `${VIEWS[name].title} · tom-graph`;
  }
  return (shown = view);
}

/** Only when it is new, or the reader could never scroll away from it. */
function revealChoice() {
  const chosen = stage.querySelector("[aria-current='true']");
  if (chosen !== revealed) chosen?.scrollIntoView({ block: "nearest", inline: "nearest" });
  revealed = chosen;
}

const noSuchScenario = () =>
  notice(
    `There is no scenario “${scenarioName(scenarioInView())}”`,
    "It may have been removed, or may need another token. ",
    link({ ...AFRESH, scenario: null, instance: null }, "Start again"),
  );

function lockOut(error) {
  if (world.caller) return location.reload();
  const button = h("button.primary", { onclick: askForToken }, "Enter a token");
  fill(message, notice("A token is needed", error.message, h("br"), button));
}

function takeShortcut(event) {
  const isTyping = event.target.matches("textarea, select, [type=search], [type=text], dialog *");
  const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
  if (isTyping || isCommand || bar.hidden || !Object.hasOwn(SHORTCUTS, event.key)) return;
  event.preventDefault();
  SHORTCUTS[event.key]();
}

function takeFile(event) {
  if (!event.dataTransfer.types.includes("Files") || !world.caller) return;
  event.preventDefault();
  if (event.type === "drop") draft.take(event.dataTransfer.files[0]);
}

async function followWorld() {
  const isFirst = !shown;
  await refresh();
  if (isFirst) draft.resume();
}

document.body.append(top.element, server.banner, h("main", side, section, beside));
addEventListener("hashchange", refresh);
addEventListener("keydown", takeShortcut);
addEventListener("dragover", takeFile);
addEventListener("drop", takeFile);
server.follow(followWorld, lockOut);
