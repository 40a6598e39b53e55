// One recording's classes over time. A span is dragged or marked, and then given a class.
import { chooseClass } from "./chooser.js";
import { byId, element, faint, listen, onClick, setText } from "./dom.js";
import { recall, remember } from "./memory.js";
import { Player } from "./player.js";
import { act, latestOnly, say, state } from "./server.js";

const MOST_WINDOWS = 240; // In the bar at once, so that a hand can hit each.
const DRAG_PIXELS = 4;
const [bar, overview] = ["bar", "overview-bar"].map(byId);
const [marker, selection, part] = ["marker", "selection", "selection"].map((className) =>
  element("div", { className }),
);
let shown = { file: "", files: [], stretches: [] };
let wanted = recall("recording") ?? "";
let player = null;
let span = null;
let marked = null; // The span that the keys have made, which a click on the bar keeps.
let view = [0, 1];
const fetchLatest = latestOnly();

const nWindows = () => Math.round(shown.length / shown.window);
const windowAt = (seconds) =>
  Math.max(Math.min(Math.floor(seconds / shown.window + 1e-3), nWindows() - 1), 0);
const edge = (number) =>
  number < nWindows() ? Math.round(1000 * number * shown.window) / 1000 : shown.length;
const covering = (a, b) => [edge(windowAt(Math.min(a, b))), edge(windowAt(Math.max(a, b)) + 1)];
const nameOf = (label) => label || "No named class";
const sureness = ({ label, given, doubtful, confidence }) =>
  given ? "given" : label ? `${doubtful ? "? " : "at least "}${Math.floor(100 * confidence)}%` : "";
const colourOf = (label) => colour(state.classes.indexOf(label.split("; ")[0]));

function place(node, [start, end], [from, to] = view) {
  Object.assign(node.style, {
    left: `${(100 * (start - from)) / (to - from)}%`,
    width: `${(100 * (end - start)) / (to - from)}%`,
  });
  return node;
}

function drawn(stretch, within) {
  const node = element("div", {
    className: `stretch ${stretch.doubtful ? "hatched" : ""} ${stretch.given ? "given" : ""}`,
    title: `${clock(stretch.start)} to ${clock(stretch.end)}: ${nameOf(stretch.label)} ${sureness(stretch)}`,
  });
  node.style.backgroundColor = colourOf(stretch.label);
  return place(node, [stretch.start, stretch.end], within);
}

function drawBar() {
  const inView = shown.stretches.filter(({ start, end }) => end > view[0] && start < view[1]);
  bar.replaceChildren(...inView.map((stretch) => drawn(stretch, view)), selection, marker);
  byId("axis").replaceChildren(
    ...[0, 1, 2, 3, 4].map((quarter) =>
      element("span", {}, clock(Math.round(view[0] + (quarter * (view[1] - view[0])) / 4))),
    ),
  );
  place(part, view, [0, shown.length]);
}

// The bar of a long recording shows the part around the playhead.
function follow(isNew = false) {
  const [now, width] = [player.seconds, Math.min(MOST_WINDOWS * shown.window, shown.length)];
  if (isNew || now < view[0] || (now >= view[1] && view[1] < shown.length)) {
    const start = Math.max(Math.min(edge(windowAt(now - width / 4)), shown.length - width), 0);
    view = [start, start + width];
    drawBar();
  }
  const here = shown.stretches.findLast(({ start }) => start <= now + 1e-3);
  byId("playing").replaceChildren(
    `${clock(Math.floor(10 * now + 0.01) / 10)} `,
    ...(here ? [element("b", {}, nameOf(here.label)), faint(` ${sureness(here)}`)] : []),
  );
  place(marker, [now, now]);
  selection.hidden = !span;
  if (span) place(selection, span);
  byId("label-span").disabled = !span;
  setText(
    byId("label-span").firstChild,
    span
      ? `Give ${clock(span[0])} to ${clock(span[1])} a class…`
      : "Drag over the bar to choose a span",
  );
  setText(byId("play").firstChild, player.isPlaying ? "Pause" : "Play");
}

const seek = (seconds) => (player.seconds = Math.max(Math.min(seconds, shown.length - 0.05), 0));

function secondsAt({ clientX }, node, [from, to]) {
  const { left, width } = node.getBoundingClientRect();
  return from + Math.max(Math.min((clientX - left) / width, 0.9999), 0) * (to - from);
}

let drag = null;
listen(bar, {
  pointerdown(event) {
    if (event.button) return;
    bar.setPointerCapture(event.pointerId);
    [drag, span] = [
      { x: event.clientX, from: secondsAt(event, bar, view) },
      span === marked ? span : null,
    ];
    seek(drag.from);
  },
  pointermove(event) {
    if (!drag || !(drag.hasMoved ||= Math.abs(event.clientX - drag.x) >= DRAG_PIXELS)) return;
    span = covering(drag.from, secondsAt(event, bar, view));
    player.play(false);
    seek(secondsAt(event, bar, view));
  },
  lostpointercapture: () => (drag = null),
});
listen(overview, { click: (event) => seek(secondsAt(event, overview, [0, shown.length])) });

function mark(start, end) {
  span = marked = covering(start, end);
  follow();
}

onClick("mark-start", () =>
  mark(player.seconds, Math.max(player.seconds, (span?.[1] ?? 0) - shown.window / 2)),
);
onClick("mark-end", () => mark(Math.min(player.seconds, span?.[0] ?? Infinity), player.seconds));
onClick("play", () => player.play(!player.isPlaying));
onClick("back", () => seek(edge(Math.max(windowAt(player.seconds) - 1, 0))));
onClick("forward", () => seek(edge(Math.min(windowAt(player.seconds) + 1, nWindows() - 1))));
onClick("next-doubt", () => {
  const next = shown.stretches.find(
    (stretch) =>
      (stretch.doubtful || !stretch.label) && stretch.start >= (span?.[1] ?? player.seconds) - 1e-3,
  );
  if (!next) return say("Nothing later in this recording is in doubt.");
  span = [next.start, next.end];
  seek(next.start);
});
onClick("label-span", async () => {
  const [asked, items] = [span, [shown.stretches[0].id]];
  player.play(false);
  const value = await chooseClass(`Which class is ${clock(asked[0])} to ${clock(asked[1])}?`);
  if (!value || !(await act("span", { items, span: asked, value }))) return;
  span = null;
  seek(asked[1]);
});

function open(file) {
  if (!file) return;
  remember("recording", (wanted = file));
  load();
}

for (const [id, step] of [
  ["earlier-recording", -1],
  ["later-recording", 1],
])
  onClick(id, () => open(shown.files[shown.files.indexOf(shown.file) + step]));
onClick("open-recording", async () =>
  open(await chooseClass("Open a recording", [], { among: shown.files, withNew: false })),
);

function showLegend() {
  const labels = [...new Set(shown.stretches.map(({ label }) => label))].sort();
  const swatch = (label) => {
    const node = element("span", { className: "swatch" });
    node.style.backgroundColor = colourOf(label);
    return element("span", {}, node, nameOf(label));
  };
  byId("legend").replaceChildren(
    ...labels.map(swatch),
    faint("Hatched is doubtful, and a line beneath means given."),
  );
}

async function load() {
  const found = await fetchLatest(`timeline?${new URLSearchParams({ of: wanted })}`);
  if (!found) return;
  const isNew = found.file !== shown.file || found.length !== shown.length;
  const position = (shown = found).files.indexOf(shown.file);
  setText(byId("recording"), shown.file || "There is no recording");
  setText(
    byId("timeline-hint"),
    shown.file
      ? `Recording ${position + 1} of ${shown.files.length.toLocaleString()}. Click the bar to see a moment. Drag over it, or press I and O, to choose a span.`
      : "Clips that are cut into windows appear here.",
  );
  [byId("earlier-recording").disabled, byId("later-recording").disabled] = [
    position < 1,
    position === shown.files.length - 1,
  ];
  byId("recorded").hidden = byId("open-recording").hidden = !shown.file;
  if (!shown.file) return;
  if (isNew)
    [span, player] = [
      null,
      new Player(byId("player"), shown.stretches[0].id, shown.length, () => follow()),
    ];
  overview.hidden = nWindows() <= MOST_WINDOWS;
  overview.replaceChildren(
    ...(overview.hidden ? [] : shown.stretches.map((stretch) => drawn(stretch, [0, shown.length]))),
    part,
  );
  drawBar();
  showLegend();
  follow(isNew);
}

export const leave = () => player?.play(false);

export function show(before) {
  const stamp = (known) => JSON.stringify([known?.solves, known?.lastStep]);
  if (stamp(before) !== stamp(state)) load();
}
