// Who is reading, and which draft, scenario, mind and time the page means for them.

import { post } from "./api.js";
import { get, getAll, remember } from "./state.js";

/**
 * The server's status, the scenarios, and the outline of the one in view. `drawings` counts the
 * times that the world may have changed.
 */
export const world = { caller: null, scenarios: [], agents: [], draft: null, drawings: 0 };

let surveyed = {};

/** Learn what there is to choose from, unless that is known. */
export function survey() {
  const { version, draft } = world;
  const key = JSON.stringify([version, draft, get("scenario"), get("instance")]);
  if (surveyed.key !== key) surveyed = { key, done: look(key) };
  return surveyed.done;
}

async function look(key) {
  try {
    const scenarios = await post("explorer/scenarios", world.draft?.alone ? supposing() : {});
    if (surveyed.key !== key) return surveyed.done;
    world.scenarios = scenarios;
    const outline = isScenarioKnown() && (await post("explorer/outline", reading()));
    if (surveyed.key !== key) return surveyed.done;
    Object.assign(world, outline);
    // Named in the URL, the scenario keeps its place when others are added.
    if (outline && !world.draft?.alone) remember(scenario());
  } catch (error) {
    if (surveyed.key !== key) return surveyed.done;
    surveyed = {};
    throw error;
  }
}

const named = () => ({ name: get("scenario") ?? "", instance: get("instance") ?? "" });
const isNamed = () => Boolean(get("scenario") || get("instance"));
const listed = () => world.scenarios.find((each) => isSame(each, named()));
export const isSame = (one, other) => one.name === other.name && one.instance === other.instance;

/** As a draft is edited, its scenarios come and go. */
export const isScenarioKnown = () => !isNamed() || Boolean(listed() || world.draft?.alone);

export const scenarioInView = () =>
  listed() ?? (isScenarioKnown() ? world.scenarios[0] : null) ?? named();

export function scenario() {
  const { name, instance } = scenarioInView();
  return { scenario: name, ...(instance && { instance }) };
}

const supposing = () => world.draft && { draft: world.draft };

/** The fields by which a request names the world that it reads. */
export const reading = () => ({ ...scenario(), ...supposing() });

/** With the time. */
export const moment = () => ({ ...reading(), ...(get("at") && { at: get("at") }) });

/** How deep the lists of conflicts and the downloads follow events. */
export const listingDepth = () => (get("depth") ? 2 : world.depth);

/** The agent to whom the reader is confined. A draft that stands alone is all their own. */
export const confinement = () => (world.draft?.alone ? null : world.caller.agent);

/** A confined reader starts inside that agent's mind. */
export function mind() {
  const chain = getAll("mind");
  return chain.length || !confinement() ? chain : [confinement()];
}
