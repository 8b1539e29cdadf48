// Who is reading, and which scenario, mind and time the URL means for them.

import { read } from "./api.js";
import { get, getAll, href } from "./state.js";

export const world = { caller: null, position: null, scenarios: [] };

// A validity or a retention can end though nothing is added.
const STALE_AFTER_MS = 30_000;
let freshUntil = 0;

/** Whether the world may be other than it was when this last said so. */
export async function catchUp() {
  const { caller, position } = await read("world");
  if (position === world.position && Date.now() < freshUntil) return false;
  freshUntil = Date.now() + STALE_AFTER_MS;
  Object.assign(world, { scenarios: await read("scenarios"), caller, position });
  return true;
}

export function scenario() {
  const named = { name: get("scenario") ?? "", instance: get("instance") ?? "" };
  const { name, instance } = named.name || named.instance ? named : (world.scenarios[0] ?? named);
  return { scenario: name, ...(instance && { instance }) };
}

/** Name the scenario in the URL, so that one added later does not take its place. */
export const pinScenario = () => history.replaceState(null, "", href(scenario()));

/** The fields by which a request names the scenario and the time. */
export const moment = () => ({ ...scenario(), ...(get("at") && { at: get("at") }) });

/** A reader confined to an agent starts inside that agent's mind. */
export function mind() {
  const chain = getAll("mind");
  return chain.length || !world.caller.agent ? chain : [world.caller.agent];
}
