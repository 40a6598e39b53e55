// Checking a random sample, for an accuracy that is measured.
import { ask, byId, element, faint, ids, onClick, setText } from "./dom.js";
import { Grid, giveClass } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { act, hasMovedOn, latestOnly, state } from "./server.js";
import { ticksFor } from "./ticks.js";

const SECONDS_A_CHECK = 1;
const ticks = ticksFor("check");
let page = "";
let start = "";
const fetchLatest = latestOnly();
let tag = "";

const without = () => (tag ? `not ${tag}` : "no class");

const checks = new Grid(byId("check-grid"), {
  ticked: true,
  caption: (item) => ({ text: item.label || without() }),
  canRelabel: false,
  onChange() {
    const [right, wrong] = [checks.ticked.length, checks.unticked.length];
    setText(
      byId("check").firstChild,
      wrong ? `${right} right, ${wrong} wrong` : `All ${right} are right`,
    );
  },
});
const mistakes = new Grid(byId("mistake-grid"), {
  ticked: false,
  caption: (item) => ({
    text: `${item.given ? "now " : ""}${item.label || without()}`,
    look: item.given ? "given" : "",
  }),
  isFixed: () => true,
  onFixed: (item) =>
    !tag
      ? giveClass(item)
      : act(item.hasTag ? "label" : "untag", { items: [item.id], value: tag, proposed: tag }),
});
export let grid = checks;

onAnswer(byId("check"), async () => {
  const items = ids(checks.items);
  if (await act("check", { items, unticked: ids(checks.unticked) })) ticks.forget(items);
});
onClick("check-all", () => checks.setAll(true));
onClick("check-none", () => checks.setAll(false));
onClick("abandon", async () => {
  if ((await ask(byId("giving-up"))) && (await act("abandon"))) load();
});

// The ticks of a sample that was given up are kept until now, for undo.
async function draw(size) {
  if (await act("measure", { value: size, proposed: byId("measured-tag").value })) ticks.forget();
  load();
}

function showByClass(byClass) {
  const line = (tag, ...cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const lines = byClass.map(([name, { precision, recall }]) => line("td", name, precision, recall));
  byId("by-class").replaceChildren(
    ...(lines.length
      ? [line("th", state.tags ? "Tag" : "Class", "Precision", "Recall"), ...lines]
      : []),
  );
}

function showStart({ obstacle, sizes, predicted, latest, byClass }) {
  showByClass(byClass);
  const [choice, chosen] = [byId("measured-tag"), byId("measured-tag").value];
  byId("tag-choice").hidden = !state.tags;
  choice.replaceChildren(
    ...(state.tags ? state.classes : []).map((value) =>
      element("option", { value, selected: value === chosen }, value),
    ),
  );
  byId("measured").hidden = !latest;
  if (latest)
    byId("measured").replaceChildren(
      element("p", { className: "headline" }, latest.headline),
      element("p", {}, `${latest.method} `, element("b", {}, latest.since)),
    );
  setText(byId("obstacle"), obstacle);
  const offers = Object.entries(sizes)
    .filter(([, size]) => size < predicted)
    .map(([percent, size]) => [
      size,
      `Check ${size}`,
      `shows at least ${percent}% if none is wrong`,
    ]);
  if (state.tags)
    offers.splice(
      0,
      Infinity,
      [48, "Check 48", "gives a first idea"],
      [144, "Check 144", "narrows the ranges"],
      [480, "Check 480", "for a rare tag's recall"],
    );
  else if (predicted && offers.length < Object.keys(sizes).length)
    offers.push([predicted, `Check all ${predicted}`, "gives the exact figure"]);
  byId("sizes").replaceChildren(
    ...offers.map(([value, title, gain]) =>
      element(
        "button",
        { disabled: Boolean(obstacle), on: { click: (event) => event.detail < 2 && draw(value) } },
        element("b", {}, title),
        gain,
        faint(`, in about ${Math.ceil((value * SECONDS_A_CHECK) / 60)} min`),
      ),
    ),
  );
}

async function load() {
  const measurement = await fetchLatest("measurement");
  if (!measurement) return;
  const { running, page: items, wrong } = measurement;
  tag = measurement.tag;
  setText(
    byId("check-hint"),
    tag
      ? `Under each item stands whether it has the tag “${tag}”. Untick it if that is wrong.`
      : "Untick each item whose class, written under it, is wrong. “No class” is right if none of your classes fits.",
  );
  [byId("measure-start").hidden, byId("checking").hidden, byId("mistakes").hidden] = [
    Boolean(running),
    !running,
    !wrong.length,
  ];
  grid = running ? checks : mistakes;
  mistakes.show(wrong, ticks);
  if (start !== (start = JSON.stringify([measurement, state.classes]))) showStart(measurement);
  const before = page;
  page = JSON.stringify([running, ids(items)]);
  checks.show(items, ticks);
  byId("check").disabled = !items.length;
  if (!running || page === before) return;
  const place = `Check ${running[0] + 1} to ${running[0] + items.length} of ${running[1]}`;
  setText(
    byId("check-prompt"),
    items.length
      ? place
      : "A file of this sample has changed or is gone. Put it back, or give the sample up.",
  );
  document.querySelector("main").scrollTop = 0;
  newQuestion(checks.node);
}

export function show(before) {
  if (hasMovedOn(before)) load();
}
