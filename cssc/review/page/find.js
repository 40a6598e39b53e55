// Finding all of a class, proving how many are left, and meeting the kinds that nobody named.
import { chooseClass } from "./chooser.js";
import { byId, counted, element, folded, ids, onClick, setText } from "./dom.js";
import { showExamples } from "./examples.js";
import { Grid, giveClass } from "./grid.js";
import { newQuestion, onAnswer } from "./guard.js";
import { act, hasMovedOn, latestOnly, state } from "./server.js";
import { ticksFor } from "./ticks.js";
import { want, wanted } from "./wanted.js";

let shown = { ...wanted, items: [] }; // An answer is about this, even while another page is on its way.
let page = "";
const fetchLatest = latestOnly();

const isOffering = () => shown.isProof && !shown.isStarted;

export const grid = new Grid(byId("find-grid"), {
  ticked: false,
  caption: (item) => ({ text: item.given ? item.label : "" }),
  // An item that was called other may be of a class that had no name then.
  isFixed: (item) => !shown.label || (item.given && folded(item.label) !== "other"),
  onFixed: giveClass,
  onChange() {
    const yes = grid.ticked.length;
    const verdict = yes
      ? `${yes} ${yes === 1 ? "is" : "are"} “${shown.label}”`
      : `None is “${shown.label}”`;
    setText(
      byId("found").firstChild,
      isOffering() ? "Start checking" : shown.label ? verdict : "Next page",
    );
  },
});

onAnswer(byId("found"), async () => {
  const [{ label, isProof }, items] = [shown, ids(grid.items)];
  if (isOffering()) return act("start-proof", { value: label });
  if (!label) return act("look", { items });
  const body = { items, proposed: label, ticked: ids(grid.ticked), unticked: ids(grid.unticked) };
  if (await act(isProof ? "prove" : "find", body)) ticksFor("find", label).forget(items);
  else load();
});
onClick("find-all", () => grid.setAll(true));
onClick("find-none", () => grid.setAll(false));
onClick("find-new", () => want(""));
onClick("prove", () => want(shown.label, !shown.isProof));
onClick("find-class", async () => {
  const label = await chooseClass("What do you want to find?", [], {
    among: state.classes.filter((name) => state.closed || folded(name) !== "other"),
    withNew: false,
  });
  if (label) want(label);
});

const duration = (seconds) =>
  seconds < 5400 ? `${Math.ceil(seconds / 60)} min` : `${Math.round(seconds / 3600)} hours`;
const promise = ({ left, percent }) =>
  left ? `at most ${left.toLocaleString()} left, or ${percent}% found` : "none left";
const cost = ({ checks, seconds }) => `${counted(checks, "check")}, about ${duration(seconds)}`;

function words({ label, isProof, obstacle, ended, sentence, offers, items, curve, found }) {
  const [isWaiting, part] = [
    state.solving || state.extraction,
    state.extraction ? " Not all files are read yet, so this page will change." : "",
  ];
  if (!label)
    return items.length
      ? [
          "Something new",
          `These are the least like anything seen so far, one of each kind. Choose one to name it, or press L for more like it.${part}`,
        ]
      : [isWaiting ? "Looking at the files…" : "You have seen every item.", ""];
  if (isProof && (obstacle || !sentence))
    return [`How many “${label}” were missed?`, obstacle ?? ended];
  if (isProof)
    return [
      sentence,
      items.length
        ? `Tick every “${label}”. ${items.some((item) => item.still !== item.id) ? "A long clip shows only excerpts here, so play it with E. " : ""}You may stop at any time. ${offers.length ? `If no more turn up, ${cost(offers[0])}, will show ${promise(offers[0])}.` : ""}`
        : "",
    ];
  if (!items.length)
    return [isWaiting ? "Looking at the files…" : `No item is left to check for “${label}”.`, ""];
  const nDry = curve.at(-1)[0] - curve.find(([, count]) => count === curve.at(-1)[1])[0];
  const dry =
    nDry >= 48
      ? ` None was among the last ${nDry}. That is no proof that none is left: press P for one.`
      : "";
  return [
    `Which of these are “${label}”?`,
    `Tick them. The likeliest come first. You have ${found.toLocaleString()} so far.${dry}`,
  ];
}

function showOffers({ offers, unchecked, obstacle, sentence }) {
  byId("offers").hidden = !isOffering() || Boolean(obstacle || sentence);
  if (byId("offers").hidden) return;
  byId("offers").replaceChildren(
    element(
      "p",
      {},
      `${counted(unchecked, "item")} are unchecked. You check the likeliest of them, and a random sample of the rest. The bound holds whatever the model believes, and whenever you stop.`,
    ),
    element(
      "ul",
      {},
      ...offers.map((offer) =>
        element("li", {}, `To show ${promise(offer)}: `, element("b", {}, cost(offer))),
      ),
    ),
    element(
      "p",
      { className: "faint" },
      "These costs are for the case that no more turn up. One that the random sample meets adds checks. All that you find is saved.",
    ),
  );
}

function showCurve(curve) {
  const [checked, found] = curve.at(-1);
  const [drawing, line] = ["svg", "polyline"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  const height = Math.max(found, 1);
  drawing.setAttribute("viewBox", `0 0 ${checked} ${height}`);
  drawing.setAttribute("preserveAspectRatio", "none");
  line.setAttribute("points", curve.map(([x, y]) => `${x},${height - y}`).join(" "));
  drawing.append(line);
  byId("curve").hidden = !checked;
  byId("curve").replaceChildren(
    drawing,
    element(
      "figcaption",
      {},
      `${found.toLocaleString()} found in ${checked.toLocaleString()} checked`,
    ),
  );
}

async function load() {
  if (wanted.label && state.solves && !state.classes.includes(wanted.label)) return want("");
  const asked = wanted;
  const found = await fetchLatest(
    `${asked.isProof ? "proof" : "find"}?${new URLSearchParams({ of: asked.label })}`,
  );
  if (!found) return;
  shown = { ...asked, ...found };
  const [prompt, hint] = words(shown);
  setText(byId("find-prompt"), prompt);
  setText(byId("find-hint"), hint);
  setText(byId("prove").firstChild, shown.isProof ? "Back to the search" : "How many were missed?");
  grid.show(shown.items, ticksFor("find", shown.label));
  showExamples(byId("find-examples"), shown.examples);
  showCurve(shown.curve);
  showOffers(shown);
  byId("found").hidden = !shown.items.length && byId("offers").hidden;
  byId("find-all").hidden = byId("find-none").hidden = !shown.label || !shown.items.length;
  byId("prove").hidden = byId("find-new").hidden = !shown.label;
  byId("find-class").hidden = !state.classes.length;
  if (page === (page = JSON.stringify([asked, ids(shown.items)]))) return;
  document.querySelector("main").scrollTop = 0;
  newQuestion(grid.node);
}

export function show(before) {
  if (!hasMovedOn(before)) return;
  // The page that was just answered must take no second answer while the next is fetched.
  if (before && before.lastStep?.number !== state.lastStep?.number) {
    page = "";
    document.body.classList.add("unseen");
  }
  load();
}
