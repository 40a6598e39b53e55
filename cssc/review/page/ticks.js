// The ticks that a person has set or taken off for one question, and not yet saved. They go by
// item, so they outlast a search, a reload and the coming and going of other items.
import { recall, remember } from "./memory.js";

const byQuestion = new Map();

class Ticks {
  #key;
  #byId;

  constructor(key) {
    [this.#key, this.#byId] = [key, new Map(recall(key))];
  }

  get tickedIds() {
    return [...this.#byId.keys()].filter((id) => this.#byId.get(id));
  }

  // Undefined for an item that the person has not touched.
  get(id) {
    return this.#byId.get(id);
  }

  set(ids, ticked) {
    for (const id of ids) this.#byId.set(id, ticked);
    remember(this.#key, [...this.#byId]);
  }

  forget(ids = [...this.#byId.keys()]) {
    for (const id of ids) this.#byId.delete(id);
    remember(this.#key, [...this.#byId]);
  }
}

export function ticksFor(...question) {
  const key = JSON.stringify(question);
  if (!byQuestion.has(key)) byQuestion.set(key, new Ticks(key));
  return byQuestion.get(key);
}
