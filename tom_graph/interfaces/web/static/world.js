// Who is reading, and which scenario, mind and time the URL means for them.

import { read } from "./api.js";
import { get, getAll } from "./state.js";

export const world = { caller: null, position: null, scenarios: [] };

/** Whether the world is other than it was at the last call. */
export async function catchUp() {
  const { caller, position } = await read("world");
  if (position === world.position) return false;
  Object.assign(world, { scenarios: await read("scenarios"), caller, position });
  return true;
}

export function scenario() {
  const named = { name: get("scenario") ?? "", instance: get("instance") ?? "" };
  const { name, instance } = named.name || named.instance ? named : (world.scenarios[0] ?? named);
  return { scenario: name, ...(instance && { instance }) };
}

/** The fields by which a request names the scenario and the time. */
export const moment = () => ({ ...scenario(), ...(get("at") && { at: get("at") }) });

/** A reader confined to an agent starts inside that agent's mind. */
export function mind() {
  const chain = getAll("mind");
  return chain.length || !world.caller.agent ? chain : [world.caller.agent];
}
