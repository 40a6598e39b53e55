// The server's state, kept fresh, and the actions that change it.
import { byId, setText } from "./dom.js";

const POLL_MS = 400;
const listeners = [];
let busy = false;
let nActions = 0;
let lost = "";
let timer;

export let state = null;
export const onState = (listener) => listeners.push(listener);

export async function call(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error(
      "cssc review is not running. Start it again, and open the address that it prints. The earlier answers are saved.",
    );
  });
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

// A `call` for one view. It gives null if it fails, or if the view has asked again meanwhile.
export function latestOnly() {
  let nRequests = 0;
  return async (path) => {
    const number = ++nRequests;
    const content = await call(path).catch(() => null);
    return number === nRequests ? content : null;
  };
}

// Whether the solver or an answer has moved on since that earlier state.
export function hasMovedOn(before) {
  const stamp = (known) => JSON.stringify([known?.solves, known?.solving, known?.lastStep]);
  return stamp(before) !== stamp(state);
}

export function say(text, isFailure = false) {
  byId("saved").textContent = text;
  byId("saved").classList.toggle("failed", isFailure);
}

function showProblem() {
  setText(byId("problem"), lost || state?.problem || "");
  byId("problem").hidden = !byId("problem").textContent;
}

function receive(next) {
  const before = lost ? null : state;
  if (lost && byId("saved").classList.contains("failed")) say("");
  [state, lost] = [next, ""];
  showProblem();
  for (const listener of listeners) listener(before);
}

function pollSoon() {
  clearTimeout(timer);
  timer = setTimeout(poll, state?.solving && !state.group ? 80 : POLL_MS);
}

// Whether it was done.
export async function act(action, body = {}) {
  if (busy) return false;
  busy = true;
  nActions += 1;
  try {
    const next = await call(action, body);
    say(next.message);
    receive(next);
    return true;
  } catch (error) {
    say(`That was not saved. ${error.message}`, true);
    return false;
  } finally {
    busy = false;
    pollSoon();
  }
}

export async function poll() {
  const started = nActions;
  const next = await call("state").catch((error) => {
    lost = error.message;
    showProblem();
  });
  // A reply that left before the last answer would bring the old question back.
  if (next && !busy && started === nActions) receive(next);
  pollSoon();
}
