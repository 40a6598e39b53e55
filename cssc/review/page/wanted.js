// What the Find view looks for: a class, its proof, or something new. Any view may set it.
import { chooseClass } from "./chooser.js";
import { recall, remember } from "./memory.js";
import { act, state } from "./server.js";

export let wanted = recall("wanted") ?? { label: "", isProof: false };

export function want(label, isProof = false) {
  remember("wanted", (wanted = { label, isProof }));
  dispatchEvent(new Event("wanted"));
}

// An item without a class gets one first, since what is found must be saved under a name.
export async function findMoreLike(item) {
  const isNamed = item.given && state.classes.includes(item.label);
  const value = isNamed
    ? item.label
    : await chooseClass("What is this? cssc then looks for more of it.", [item]);
  const body = { items: [item.id], value };
  if (value && (isNamed || (await act("label", body))) && (await act("like", body))) want(value);
}
