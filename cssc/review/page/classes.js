// One class at a time: search it, correct it in bulk, rename it or merge it.
import { chooseClass } from "./chooser.js";
import { byId, counted, element, faint, folded, ids, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { onAnswer } from "./guard.js";
import { act, call, state } from "./server.js";

const PAGE = 120;
const [ALL, UNNAMED] = ["All items", "Of no named class"];
let classes = [];
let opened = null; // Null for all items, and empty for those of no named class.
let count = PAGE;
let nRequests = 0;

const titleOf = (name) => (name === null ? ALL : name || UNNAMED);

function caption(item) {
  const sureness = item.given ? "given" : `${item.doubtful ? "? " : ""}${Math.floor(Math.round(1e4 * item.confidence) / 100)}%`;
  const text = !item.label ? "no class" : opened === item.label ? sureness : `${sureness} ${item.label}`;
  return { text, look: item.given ? "given" : item.doubtful ? "doubtful" : "" };
}

export const grid = new Grid(byId("class-grid"), {
  ticked: false,
  caption,
  onChange() {
    const n = grid.ticked.length;
    byId("move").disabled = !n;
    setText(byId("move").firstChild, n ? `Give ${counted(n, "item")} a class…` : "Tick items to give them a class");
  },
});

function showList() {
  const all = { name: null, size: classes.reduce((sum, own) => sum + own.size, 0), doubtful: 0 };
  const buttons = [all, ...classes]
    .filter(({ name }) => folded(titleOf(name)).includes(folded(byId("class-search").value)))
    .map(({ name, size, doubtful }) =>
      element(
        "button",
        { ariaCurrent: String(name === opened), title: doubtful ? `${doubtful} doubtful` : "", onclick: () => open(name) },
        element(name ? "span" : "i", {}, titleOf(name)),
        faint(`${doubtful ? `${doubtful.toLocaleString()}? · ` : ""}${size.toLocaleString()}`),
      ),
    );
  const list = byId("class-list");
  const focused = [...list.children].indexOf(document.activeElement);
  list.replaceChildren(...buttons);
  buttons[focused]?.focus();
}

// Tiles are not rearranged under a person who is ticking them, unless they ask for it.
async function load(isAsked) {
  const number = ++nRequests;
  const found = await call("classes");
  if (!found.some(({ name }) => name === opened)) opened = null;
  const query = { count, search: byId("file-search").value, ...(opened !== null && { name: opened }), ...(byId("only-doubtful").checked && { doubtful: 1 }) };
  const { size, items } = await call(`members?${new URLSearchParams(query)}`);
  if (number !== nRequests) return;
  classes = found;
  showList();
  if (!isAsked && grid.ticked.length) return;
  setText(byId("class-name"), titleOf(opened));
  setText(byId("class-hint"), size ? `${counted(size, "item")}, the least sure first.` : "No item fits these choices.");
  byId("rename").hidden = !opened;
  grid.show(items);
  Object.assign(byId("more"), { hidden: items.length === size, textContent: `Show more (${(size - items.length).toLocaleString()} left)` });
}

// The banner of the next poll says why it failed.
const reload = (isAsked = true) => load(isAsked).catch(() => {});

function open(name) {
  [opened, count] = [name, PAGE];
  grid.flipped.clear();
  document.querySelector("main").scrollTop = 0;
  reload();
}

onAnswer(byId("move"), async () => {
  const items = grid.ticked;
  const value = await chooseClass(`Which class are these ${counted(items.length, "item")}?`, items);
  if (!value || !(await act("label", { items: ids(items), value }))) return;
  grid.flipped.clear();
  reload();
});
byId("rename").onclick = async () => {
  const name = opened;
  const value = await chooseClass(`Type a new name for “${name}”, or choose a class to merge it into`, [], { among: state.classes.filter((own) => own !== name) });
  if (value && value !== name && (await act("rename", { name, value }))) open(value);
};
byId("open-class").onclick = async () => {
  const names = [null, ...classes.map(({ name }) => name)];
  const title = await chooseClass("Open a class", [], { among: names.map(titleOf), withNew: false });
  if (title) open(names.findLast((name) => titleOf(name) === title));
};
byId("more").onclick = () => ((count += PAGE), reload());
byId("class-all").onclick = () => grid.setAll(true);
byId("class-none").onclick = () => grid.setAll(false);
byId("class-search").oninput = showList;
byId("class-search").onkeydown = (event) => event.key === "Enter" && byId("class-list").firstChild?.click();
for (const id of ["file-search", "only-doubtful"]) byId(id).oninput = () => open(opened);

export function show(before) {
  const step = (own) => own?.lastStep?.number;
  if (before?.solves !== state.solves || step(before) !== step(state)) reload(step(before) !== step(state));
}
