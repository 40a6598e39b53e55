// A bar for each recording, coloured by class. It follows viewer.js in the page.
const nameOf = (number) => data.classes[number] ?? "No named class";
const windows = Map.groupBy(Object.keys(data.spans).map(Number), fileOf);
const subtitles = new Map(data.subtitles);

const stretches = new Map(data.timelines.entries);

const windowAt = (file, seconds) =>
  windows.get(file).find((row) => data.spans[row][0] <= seconds && seconds < data.spans[row][1]);
const sureness = (number, confidence) =>
  number < 0 ? "" : `${confidence < data.doubtBelow ? "? " : ""}${percent(confidence)}`;

function captionAt(file, seconds) {
  const [, , number, confidence] = stretches.get(file)?.findLast(([start]) => start <= seconds) ?? [
    0, 0, -1, 0,
  ];
  return [`${clock(Math.floor(seconds))} ${nameOf(number)}`, sureness(number, confidence)];
}

// Next and Previous go on from what is playing: by windows or, where the recording is one row, by stretches.
function play(file, seconds) {
  if (!windows.has(file)) return;
  const rows = windows.get(file);
  const starts = (
    rows.length === 1 && stretches.has(file)
      ? stretches.get(file)
      : rows.map((row) => data.spans[row])
  ).map(([start]) => start);
  const turn = (step, now) =>
    play(file, starts[wrapped(starts.findLastIndex((start) => start <= now) + step, starts)]);
  enlarge(windowAt(file, seconds) ?? rows[0], turn, seconds);
}

function stretch(file, length, [start, end, number, confidence]) {
  const title = `${clock(start)} to ${clock(end)}: ${nameOf(number)}${number < 0 ? "" : `, ${sureness(number, confidence)}`}`;
  // From the keyboard there is no place, and it starts at the beginning.
  const click = ({ detail, offsetX, target }) =>
    play(
      file,
      start +
        (detail && Math.min(Math.max(offsetX / target.offsetWidth, 0), 0.999)) * (end - start),
    );
  const button = element("button", {
    title,
    ariaLabel: title,
    on: { click },
    className: number >= 0 && confidence < data.doubtBelow ? "hatched" : "",
  });
  // A short event is drawn wider than it is, and above its neighbours.
  const share = (end - start) / length;
  Object.assign(button.style, {
    left: `${(100 * start) / length}%`,
    width: `${100 * share}%`,
    backgroundColor: colour(number),
    zIndex: share < 0.01 ? 1 : "",
  });
  return button;
}

function legend(events) {
  return [...Map.groupBy(events, (event) => event[2])]
    .sort(([a], [b]) => a - b)
    .map(([number, ofClass]) => {
      const swatch = element("span", { className: "swatch" });
      swatch.style.backgroundColor = colour(number);
      return element(
        "span",
        {},
        swatch,
        `${nameOf(number)} ${clock(Math.round(ofClass.reduce((sum, [start, end]) => sum + end - start, 0)))}`,
      );
    });
}

function timeline([file, events]) {
  const length = events.at(-1)[1];
  const lines = events.map(([start, end, number, confidence]) => [
    `${clock(start)} to ${clock(end)}`,
    nameOf(number),
    sureness(number, confidence),
  ]);
  return element(
    "div",
    {},
    element(
      "h3",
      {},
      file,
      " ",
      subtitles.has(file)
        ? element("a", { href: subtitles.get(file), download: "" }, "Subtitles")
        : "",
    ),
    element(
      "div",
      { className: "timeline" },
      ...events.map((event) => stretch(file, length, event)),
    ),
    element(
      "div",
      { className: "axis faint" },
      ...[0, 1, 2, 3, 4].map((quarter) =>
        element("span", {}, clock(Math.round((quarter * length) / 4))),
      ),
    ),
    element("details", {}, element("summary", {}, ...legend(events)), table(lines)),
  );
}

if (data.timelines.total)
  showList("timelines", data.timelines, (entries) =>
    paged(element("div"), entries, timeline, 10, 100),
  );
