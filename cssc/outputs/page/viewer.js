// One item, enlarged. It follows report.js in the page.
const viewer = byId("viewer");
const EVERY_BROWSER_SHOWS = /\.(jpe?g|png|gif|webp|bmp)$/i;
// A player may land a hair before the time that it was sent to.
const SEEK_SLACK = 0.001;
let enlarged = null;

const wrapped = (place, list) => (place + list.length) % list.length;

// Where a gallery has a recording's windows in their order, the playing passes through them.
function browse(rows, place) {
  const row = rows[place];
  enlarge(row, (step, now) => {
    const passed = data.spans[row] ? (windowAt(fileOf(row), now) ?? row) - row : 0;
    browse(
      rows,
      wrapped(place + (rows[place + passed] === row + passed ? passed : 0) + step, rows),
    );
  });
}

// A page cannot tell a missing file from one in a format that the browser lacks.
function unshown(row, link) {
  const isGone = !originalsAt || EVERY_BROWSER_SHOWS.test(fileOf(row));
  const why = !originalsAt
    ? "The originals are not with this copy of the report."
    : isGone
      ? "The original was not found. It may have been moved."
      : "The original has been moved, or this browser cannot show its format.";
  return element("span", { id: "unshown" }, why, " ", isGone ? "" : link);
}

// `turn` gets the step of Next or Previous, and the second that is playing.
function enlarge(row, turn, seconds = data.spans[row]?.[0] ?? 0) {
  const [path, caption, stage, offer] = [
    element("p", { id: "path" }, data.paths[row]),
    element("span", { id: "about" }),
    element("div"),
    element("span"),
  ];
  const link = element("a", { href: original(row) + fragment(row) }, "Open the original");
  const say = (name, words) =>
    caption.replaceChildren(element("b", {}, name), words ? `, ${words}` : "");
  const show = (media) => stage.replaceChildren(heated(media, data.boxes[row], data.heats[row]));
  let playhead = null;
  const now = () => (playhead?.seconds ?? seconds) + SEEK_SLACK;
  const fallBack = () => {
    show(image(row, preview(row)));
    path.textContent = fileOf(row) + fragment(row);
    offer.replaceChildren(data.hasFiles ? unshown(row, link) : "");
  };
  const followPlaying = () => {
    if (!data.spans[row]) return;
    const [[start, end], current] = [data.spans[row], windowAt(fileOf(row), now())];
    path.textContent = data.paths[current ?? row];
    link.href = `${original(row)}#t=${(data.spans[current] ?? [Math.floor(now())]).map((time) => time + playhead.origin)}`;
    stage.firstChild.classList.toggle("elsewhen", now() < start || now() >= end);
    say(...captionAt(fileOf(row), now()));
  };
  if (saidOf(row).length > 1) say(withNames(row));
  else say(classTitle(data.predicted[row]), data.predicted[row] < 0 ? "" : verdict(about(row)));
  offer.append(link);
  if (!originalsAt) fallBack();
  else if (!clips.has(row))
    show(element("img", { alt: data.paths[row], on: { error: fallBack }, src: original(row) }));
  else {
    // With a video codec that it lacks, a browser plays the sound and reports no error.
    const loadedmetadata = ({ target }) => target.videoWidth || fallBack();
    const video = element("video", {
      controls: true,
      autoplay: true,
      muted: true,
      loop: !data.spans[row],
      on: { error: fallBack, loadedmetadata },
      src: original(row),
    });
    playhead = new Playhead(video, seconds, followPlaying);
    show(video);
  }
  byId("enlarged").replaceChildren(stage, path, element("p", {}, caption, " ", offer));
  enlarged = { turn: (step) => turn(step, now()), reopen: () => enlarge(row, turn, now()) };
  if (!viewer.open) viewer.showModal();
  if (!history.state?.isEnlarged) history.pushState({ isEnlarged: true }, "");
}

// The open viewer is a step in the history, so Back closes it and Forward opens it again.
function followHistory() {
  if (!history.state?.isEnlarged) viewer.close();
  else if (!enlarged) history.back();
  else if (!viewer.open) enlarged.reopen();
}

viewer.addEventListener("close", () => {
  if (viewer.open) return;
  byId("enlarged").replaceChildren();
  if (history.state?.isEnlarged) history.back();
});
for (const kind of ["popstate", "pageshow"]) addEventListener(kind, followHistory);
byId("previous").addEventListener("click", () => enlarged.turn(-1));
byId("next").addEventListener("click", () => enlarged.turn(1));
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && viewer.open && !isShortcut(event) && !event.target.matches("video"))
    enlarged.turn(step);
});
