// One class at a time: search it, correct it in bulk, rename it or merge it.
import { chooseClass, whichClass } from "./chooser.js";
import { byId, counted, element, faint, folded, ids, listen, onClick, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { onAnswer } from "./guard.js";
import { recall, remember } from "./memory.js";
import { act, call, latestOnly, say, state } from "./server.js";
import { ticksFor } from "./ticks.js";

const PAGE = 120;
let classes = [];
let opened = recall("opened class"); // Null for all items, and empty for those of no named class.
let count = PAGE;
const fetchLatest = latestOnly();
let mayRearrange = true;
let ticks = ticksFor("class", opened); // With those that a search hides.

const kind = () => (state?.tags ? "tag" : "class");
const titleOf = (name) =>
  name === null ? "All items" : name || (state.tags ? "Without a tag" : "Of no named class");

function caption(item) {
  const sureness = item.given
    ? "given"
    : `${item.doubtful ? "? " : ""}${Math.floor(Math.round(1e4 * item.confidence) / 100)}%`;
  const text = !item.label
    ? `no ${kind()}`
    : opened === item.label
      ? sureness
      : `${sureness} ${item.label}`;
  return { text, look: item.given ? "given" : item.doubtful ? "doubtful" : "" };
}

export const grid = new Grid(byId("class-grid"), {
  ticked: false,
  caption,
  onChange() {
    const n = ticks.tickedIds.length;
    byId("move").disabled = !n;
    setText(
      byId("move").firstChild,
      n
        ? `Give ${counted(n, "item")} a ${kind()}${notShown()}…`
        : `Tick items to give them a ${kind()}`,
    );
    Object.assign(byId("untag"), { disabled: !n, hidden: !(state.tags && opened) });
    setText(byId("untag").firstChild, `Take “${opened}” off`);
  },
});

function notShown() {
  const n = ticks.tickedIds.length - grid.ticked.length;
  return n ? ` (${n.toLocaleString()} not shown)` : "";
}

function showList() {
  const wanted = folded(byId("class-search").value);
  const isExact = ({ name }) => folded(titleOf(name)) === wanted;
  const all = { name: null, size: state.nItems, doubtful: 0 };
  const buttons = [all, ...classes]
    .filter(({ name }) => folded(titleOf(name)).includes(wanted))
    .sort((a, b) => isExact(b) - isExact(a))
    .map(({ name, size, doubtful }) =>
      element(
        "button",
        { ariaCurrent: String(name === opened), on: { click: () => open(name) } },
        element(name ? "span" : "i", {}, titleOf(name)),
        faint(
          `${size.toLocaleString()}${doubtful ? ` (${doubtful.toLocaleString()} doubtful)` : ""}`,
        ),
      ),
    );
  const list = byId("class-list");
  const focused = [...list.children].indexOf(document.activeElement);
  list.replaceChildren(...buttons);
  buttons[focused]?.focus();
}

const openedClass = () =>
  classes.find(({ name }) => name && name === opened && (state.closed || folded(name) !== "other"));

// From the state, which knows a press at once. The list of classes comes later.
function thresholdsAround(name) {
  const now = Object.hasOwn(state.thresholds, name) ? state.thresholds[name] : 0.5;
  return [
    state.thresholdSteps.findLast((step) => step < now),
    now,
    state.thresholdSteps.find((step) => step > now),
  ];
}

function showLeaning() {
  const current = openedClass();
  byId("leaning").hidden = !current;
  if (!current) return;
  const [lower, now, higher] = thresholdsAround(current.name);
  [byId("miss-fewer").disabled, byId("fewer-alarms").disabled] = [!lower, !higher];
  setText(byId("miss-fewer").firstChild, `Call more “${current.name}”`);
  setText(byId("fewer-alarms").firstChild, `Call fewer “${current.name}”`);
  setText(
    byId("threshold"),
    `${counted(current.size, "item")}, ${now === 0.5 && !state.tags ? "whose likeliest class this is" : `from a probability of ${Math.round(100 * now)}%`}`,
  );
  setText(
    byId("class-measured"),
    current.measured
      ? `Measured precision: ${current.measured.precision}. Recall: ${current.measured.recall}. ${current.since}`
      : "Precision and recall are not measured.",
  );
}

for (const [id, place] of [
  ["miss-fewer", 0],
  ["fewer-alarms", 2],
]) {
  onClick(id, async () => {
    const { name } = openedClass();
    const value = thresholdsAround(name)[place];
    if (value && (await act("threshold", { proposed: name, value }))) reload();
  });
}

async function load() {
  const found = await fetchLatest("classes");
  if (!found) return;
  // Just after a start, the server has no items yet.
  if (!found.some(({ name }) => name === opened) && state.solves) opened = null;
  const query = {
    count,
    search: byId("file-search").value,
    ...(opened !== null && { name: opened }),
    ...(byId("only-doubtful").checked && { doubtful: 1 }),
  };
  const members = await fetchLatest(`members?${new URLSearchParams(query)}`);
  if (!members) return;
  const { size, items } = members;
  classes = found;
  showList();
  showLeaning();
  if (!mayRearrange && grid.ticked.length) return;
  mayRearrange = false;
  ticks = ticksFor("class", opened);
  setText(byId("class-name"), titleOf(opened));
  setText(
    byId("class-hint"),
    size ? `${counted(size, "item")}, the least sure first.` : "No item fits these choices.",
  );
  byId("rename").hidden = !opened;
  grid.show(items, ticks);
  byId("more").hidden = items.length === size;
  setText(byId("more").firstChild, `Show more (${(size - items.length).toLocaleString()} left)`);
}

// Tiles are not rearranged under a person who is ticking them, unless they ask for it.
function reload(isAsked = true) {
  mayRearrange ||= isAsked;
  load().catch(() => {}); // The banner of the next poll says why it failed.
}

function open(name) {
  [opened, count] = [name, PAGE];
  remember("opened class", name);
  remember("file search", byId("file-search").value);
  document.querySelector("main").scrollTop = 0;
  reload();
}

// A ticked file may have changed or gone, and the server then refuses the whole answer.
async function untickTheGone() {
  const present = new Set(ids((await call(`members?count=${Number.MAX_SAFE_INTEGER}`)).items));
  const gone = ticks.tickedIds.filter((id) => !present.has(id));
  ticks.forget(gone);
  if (gone.length)
    say(
      `That was not saved: ${counted(gone.length, "ticked file")} changed or went. The other ticks are kept.`,
      true,
    );
}

onAnswer(byId("move"), async () => {
  const items = ticks.tickedIds;
  const value = await chooseClass(whichClass(items.length) + notShown(), grid.ticked);
  if (!value) return;
  if (await act("label", { items, value })) ticks.forget();
  else await untickTheGone().catch(() => {});
  reload();
});
onAnswer(byId("untag"), async () => {
  if (await act("untag", { items: ticks.tickedIds, proposed: opened })) ticks.forget();
  else await untickTheGone().catch(() => {});
  reload();
});
onClick("rename", async () => {
  const name = opened;
  const value = await chooseClass(
    `Type a new name for “${name}”, or choose a class to merge it into`,
    [],
    { among: state.classes.filter((other) => other !== name) },
  );
  if (value && value !== name && (await act("rename", { name, value }))) open(value);
});
onClick("open-class", async () => {
  const names = [null, ...classes.map(({ name }) => name)];
  const title = await chooseClass("Open a class", [], {
    among: names.map(titleOf),
    withNew: false,
  });
  if (title) open(names.findLast((name) => titleOf(name) === title));
});
onClick("more", () => {
  count += PAGE;
  reload();
});
onClick("class-all", () => grid.setAll(true));
onClick("class-none", () => {
  ticks.forget();
  grid.setAll(false);
});
listen(byId("class-search"), {
  input: showList,
  keydown: (event) => event.key === "Enter" && byId("class-list").firstChild?.click(),
});
for (const id of ["file-search", "only-doubtful"]) listen(byId(id), { input: () => open(opened) });
byId("file-search").value = recall("file search") ?? "";

export function show(before) {
  const step = (known) => known?.lastStep?.number;
  if (before?.solves !== state.solves || step(before) !== step(state))
    reload(step(before) !== step(state));
}
