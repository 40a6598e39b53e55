// All groups of no named class at once. Each gets a name, the name of another, or is put aside.
import { byId, counted, element, faint, folded, ids, listen, onClick, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { recall, remember } from "./memory.js";
import { act, call, state } from "./server.js";
import { ticksFor } from "./ticks.js";

const ASIDE = "other";
const typed = new Map(recall("group names")); // They outlast a reload, and come back with an undo.
let cards = [];
let page = "";
let answers = "";
let asked = null;

export let grid = null;

const named = () => cards.filter((card) => card.field.value.trim() && card.tiles.ticked.length);
const isBeingUsed = () =>
  cards.some(
    (card) =>
      card.field.value || card.tiles.unticked.length || card.node.contains(document.activeElement),
  );

// As in the box for one class, a name that differs only in letter case means the one that exists.
function spelling(name) {
  const known = [...state.classes, ...cards.map(({ field }) => field.value.trim())];
  return known.find((other) => folded(other) === folded(name));
}

function showNames() {
  const names = Map.groupBy(named(), (card) => spelling(card.field.value));
  for (const card of cards) {
    const name = card.field.value.trim() && spelling(card.field.value);
    const [isAside, others] = [
      folded(name) === ASIDE,
      (names.get(name) ?? []).filter((other) => other !== card),
    ];
    card.node.classList.toggle("aside", isAside);
    setText(
      card.note,
      !name
        ? ""
        : !card.tiles.ticked.length
          ? "Tick at least one"
          : isAside
            ? "Put aside"
            : others.length
              ? `Merged with ${counted(others.length, "other group")}`
              : state.classes.includes(name)
                ? "Joins that class"
                : "",
    );
  }
  byId("known-names").replaceChildren(
    ...[...new Set([...state.classes, ...names.keys()])]
      .filter((name) => name !== document.activeElement.value)
      .map((value) => element("option", { value })),
  );
  byId("save-names").disabled = !names.size;
  setText(
    byId("save-names").firstChild,
    names.size ? `Save ${counted(named().length, "group")}` : "Type a name under a group",
  );
}

function setName(card, name) {
  card.field.value = name;
  typed.set(card.key, name);
  remember(
    "group names",
    [...typed].filter(([, name]) => name),
  );
  showNames();
}

function onKey(event, card) {
  if (event.key === "Escape") return card.field.blur();
  if (event.key !== "Enter" || event.isComposing || event.repeat || event.ctrlKey || event.metaKey)
    return;
  event.preventDefault();
  const next = cards[cards.indexOf(card) + (event.shiftKey ? -1 : 1)];
  (next?.field ?? byId("save-names")).focus();
}

function cardOf({ size, items }, place) {
  const [node, key] = [element("div", { className: "card" }), ids(items).join()];
  const card = { node, key, note: faint("") };
  card.tiles = new Grid(node, {
    ticked: true,
    caption: () => ({ text: "" }),
    canRelabel: false,
    onChange: () => cards.includes(card) && showNames(),
  });
  const on = {
    input: () => setName(card, card.field.value),
    keydown: (event) => onKey(event, card),
    focus: showNames,
  };
  card.field = element("input", {
    type: "text",
    value: typed.get(key) ?? "",
    placeholder: `A name for ${counted(size, "item")}`,
    ariaLabel: `Name of group ${place + 1}`,
    maxLength: 200,
    autocomplete: "off",
    autocapitalize: "none",
    on,
  });
  card.field.setAttribute("list", "known-names");
  const aside = element(
    "button",
    { on: { click: () => setName(card, folded(card.field.value) === ASIDE ? "" : ASIDE) } },
    "Put aside",
  );
  node.append(element("div", { className: "controls" }, card.field, aside, card.note));
  card.tiles.show(items, ticksFor("overview", key));
  listen(node, {
    focusin: ({ target }) => (grid = card.tiles.node.contains(target) ? card.tiles : null),
    focusout: () => (grid = null),
  });
  return card;
}

onAnswer(byId("save-names"), async () => {
  const isSkipped = (name) => folded(name) === ASIDE && (state.closed || state.tags);
  const value = named().map(({ field, tiles }) => ({
    value: isSkipped(field.value) ? "" : spelling(field.value),
    ticked: ids(tiles.ticked),
    unticked: ids(tiles.unticked),
  }));
  await act("overview", { value });
});
onClick("rest-aside", () =>
  cards.filter(({ field }) => !field.value.trim()).forEach((card) => setName(card, ASIDE)),
);
onClick("start-naming", () => cards.find(({ field }) => !field.value)?.field.focus());

function showWords(total) {
  const isWaiting = !cards.length && (asked === null || state.extraction);
  const more = total > cards.length ? ` These are the largest ${cards.length}.` : "";
  setText(
    byId("overview-prompt"),
    isWaiting
      ? "Looking at the files…"
      : cards.length
        ? `${counted(total, "group")} ${state.classes.length ? `without a ${state.tags ? "tag" : "class"}` : "that look alike"}`
        : "No group is left to name.",
  );
  const advice = "Once the groups are small, press 1 to check the doubtful items.";
  const naming = `Press Enter to name the first, and again to go to the next. Groups with one name are merged. Untick what does not belong.${more}`;
  setText(
    byId("overview-hint"),
    isWaiting
      ? ""
      : !cards.length
        ? "Press 1 to check the doubtful items."
        : state.classes.length
          ? `Press Enter to name them. ${advice}${more}`
          : naming,
  );
  byId("overview-actions").hidden = !cards.length;
}

function showGroups({ groups, total }) {
  const isNew = page !== (page = JSON.stringify(groups.map(({ items }) => ids(items))));
  if (isNew) {
    cards = groups.map(cardOf);
    byId("cards").replaceChildren(...cards.map(({ node }) => node));
    document.querySelector("main").scrollTop = 0;
    newQuestion(byId("cards"));
  }
  showNames();
  showWords(total);
}

// The groups do not change under a person who is naming them, though more files may have been read.
export async function show() {
  if (answers !== (answers = JSON.stringify(state.lastStep))) {
    asked = null;
    showGroups({ groups: [], total: 0 });
  }
  if (state.solving || asked === state.solves || isBeingUsed()) return;
  asked = state.solves;
  const found = await call("overview").catch(() => (asked = null));
  if (found && asked === state.solves && !state.solving && !isBeingUsed()) showGroups(found);
}
