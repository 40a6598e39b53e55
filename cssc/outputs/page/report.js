"use strict";
// Names reach the page only as text nodes and properties, so they stay text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const clips = new Set(data.clips);
const CONTROLS = ["search", "class", "order", "doubtful"];
const [MAX_NAME, MANY_ITEMS, PAUSE_MS] = [44, 100_000, 300];
const originalsAt = window.waysToOriginals?.[data.wayToOriginals] ?? "";

// Always listeners: a handler property such as `onkeydown` cancels its event by returning false.
function element(tag, { on = {}, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const [kind, listener] of Object.entries(on)) node.addEventListener(kind, listener);
  node.append(...children);
  return node;
}

const note = (text) => element("p", { className: "faint" }, text);
const classTitle = (number) =>
  data.classes[number] ?? (data.tags ? "Without a tag" : "Of no named class");
// An item's class or each of its tags, with the confidence and whether it was given.
const saidOf = (row) =>
  data.tags?.[row].length
    ? data.tags[row]
    : [[data.predicted[row], data.confidence[row], data.given[row]]];
const about = (row, number) => saidOf(row).find(([said]) => said === number) ?? saidOf(row)[0];
const isDoubtful = ([number, confidence]) => number >= 0 && confidence < data.doubtBelow;
const fileOf = (row) =>
  data.spans[row] ? data.paths[row].replace(/#t=[\d.,]+$/, "") : data.paths[row];
const fragment = (row) => (data.spans[row] ? `#t=${data.spans[row]}` : "");
const original = (row) =>
  originalsAt && originalsAt + fileOf(row).split("/").map(encodeURIComponent).join("/");
const isShortcut = ({ altKey, ctrlKey, metaKey }) => altKey || ctrlKey || metaKey;
const percent = (share) => `${Math.floor(Math.round(1e4 * share) / 100)}%`;

function verdict(said) {
  const [number, confidence, isGiven] = said;
  if (isGiven) return "given";
  if (number < 0) return data.tags ? "no tag" : "no class";
  return `${isDoubtful(said) ? "? " : ""}${percent(confidence)}`;
}

const withNames = (row) =>
  saidOf(row)
    .map((said) => (said[0] < 0 ? verdict(said) : `${verdict(said)} ${classTitle(said[0])}`))
    .join(", ");

function preview(row, { embedded, files } = data.wholes) {
  const picture = embedded[row];
  if (picture)
    return `data:image/${picture.startsWith("/9j/") ? "jpeg" : "webp"};base64,${picture}`;
  return files?.[row] && data.filesAt + files[row];
}

// The first of these that the browser can show.
function image(row, ...sources) {
  const left = sources.filter(Boolean);
  if (!left.length) return "";
  const error = (event) => left.length && (event.target.src = left.shift());
  return element("img", {
    loading: "lazy",
    alt: data.paths[row],
    on: { error },
    src: left.shift(),
  });
}

function tilePicture(row) {
  const closeUp = !byId("whole")?.checked && preview(row, data.closeUps);
  const picture = closeUp
    ? image(row, closeUp, original(row))
    : framed(image(row, preview(row), original(row)), data.boxes[row]);
  return element("span", { className: "picture", row }, picture);
}

// A long name wraps after its underscores and slashes, rather than inside a word.
const wrappable = (text) =>
  text
    .split(/(?<=[_/])/)
    .flatMap((part) => [element("wbr"), part])
    .slice(1);

// Names that look alike mostly differ at their ends.
function shortened(name) {
  const letters = [...name];
  return letters.length > MAX_NAME
    ? `${letters.slice(0, 10).join("")}…${letters.slice(11 - MAX_NAME).join("")}`
    : name;
}

// In the gallery of one class or tag it speaks of that alone.
function tile(rows, place, number) {
  const [row, said] = [rows[place], about(rows[place], number)];
  const look = said[2] ? "given" : isDoubtful(said) ? "doubtful" : "";
  const folders = fileOf(row).split("/");
  const name = folders.pop();
  return element(
    "button",
    { className: `tile ${look}`, title: data.paths[row], on: { click: () => browse(rows, place) } },
    tilePicture(row),
    element(
      "span",
      { className: "verdict" },
      number === undefined ? withNames(row) : verdict(said),
    ),
    folders.length
      ? element(
          "span",
          { className: "folder faint" },
          ...wrappable(`${shortened(folders.join("/"))}/`),
        )
      : "",
    element(
      "span",
      { className: "name" },
      ...wrappable(shortened(name)),
      data.spans[row] ? ` at ${clock(data.spans[row][0])}` : "",
    ),
  );
}

// A list that grows on request, and says how much is left.
function paged(holder, entries, make, first, step) {
  const more = element("button", { className: "more" });
  const show = (count) => {
    const from = holder.children.length;
    holder.append(
      ...entries.slice(from, from + count).map((entry, place) => make(entry, from + place)),
    );
    const left = entries.length - holder.children.length;
    more.textContent = `Show more (${left.toLocaleString()} left)`;
    more.hidden = left === 0;
  };
  more.addEventListener("click", (event) => {
    const from = holder.children.length;
    show(step);
    // From the keyboard, the next Tab would otherwise skip all that has come.
    if (!event.detail) holder.children[from].focus();
  });
  show(first);
  return element("div", {}, holder, more);
}

const gallery = (rows, first, number) =>
  paged(
    element("div", { className: "gallery" }),
    rows,
    (_, place) => tile(rows, place, number),
    first,
    200,
  );
const table = (lines) =>
  paged(
    element("table", { className: "lines" }),
    lines,
    (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell))),
    20,
    500,
  );
const groups = (entries) =>
  paged(
    element("div", { className: "groups" }),
    entries,
    ([text, rows]) => element("div", {}, note(text), gallery(rows, 12)),
    20,
    100,
  );

function suspectWindow([file, [start, end], text]) {
  const moment = element(
    "button",
    { on: { click: () => play(file, start) } },
    `${clock(start)} to ${clock(end)}`,
  );
  return [file, moment, text];
}

function showList(id, { total, entries }, make) {
  if (entries.length < total)
    byId(id).append(note(`This edition has ${entries.length} of the ${total.toLocaleString()}.`));
  byId(id).append(make(entries));
}

const [UNLIKE, PART, SAME_NAME, SAME_PATH] = [0, 1, 2, Number.MAX_SAFE_INTEGER];
// Unicode does not take these letters apart, as it does é.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
const withoutAccents = (text) =>
  text.normalize("NFD").replace(/[\u0300-\u036føłđıßæœ]/g, (letter) => PLAIN_LETTERS[letter] ?? "");
const plain = (text) =>
  withoutAccents(text.toLowerCase()).replace(/\s+/g, " ").replaceAll("\\", "/");
const plainPaths = data.paths.map((path) => plain(path.replace(/^…\//, "")));

// Of paths that end as the wanted one does, the one that shares most with it comes first.
function likeness(wanted, path) {
  if (wanted === path) return SAME_PATH;
  if (wanted.length > path.length && wanted.endsWith(`/${path}`)) return SAME_NAME + path.length;
  if (!path.includes(wanted)) return UNLIKE;
  return [path, path.replace(/\.[^./]*$/, "")].some((spelling) =>
    `/${spelling}`.endsWith(`/${wanted}`),
  )
    ? SAME_NAME + wanted.length
    : PART;
}

// A pasted path may have quotes, backslashes, escaped spaces, or any root in front.
function matcher(typed) {
  const bare = typed.trim().replace(/^["']|["']$/g, "");
  const forms = [
    ...new Set([bare, bare.replace(/\\([ ()&'])/g, "$1").replaceAll("%20", " ")].map(plain)),
  ];
  return (plainPath) =>
    bare
      ? Math.max(likeness(forms[0], plainPath), forms[1] ? likeness(forms[1], plainPath) : UNLIKE)
      : PART;
}

const heading = (title, count) =>
  element("h3", {}, title, element("span", { className: "faint" }, ` ${count}`));

// They are shown even where the other choices would leave none of them.
function exactMatches(rows, isChosen) {
  const chosen = rows.filter(isChosen);
  const shown = chosen.length ? chosen : rows;
  const title = heading(
    shown.length === 1 ? "Exact match" : "Exact matches",
    shown.length.toLocaleString(),
  );
  return element(
    "section",
    {},
    title,
    chosen.length ? "" : note("Outside the class or the doubt that you chose."),
    gallery(shown, 20),
  );
}

function showItems(wanted) {
  const match = matcher(wanted.get("search") ?? "");
  const [only, doubtful, direction] = [
    wanted.get("class"),
    wanted.has("doubtful"),
    wanted.has("order") ? 1 : -1,
  ];
  const fits = (said) => (!only || String(said[0]) === only) && (!doubtful || isDoubtful(said));
  const isChosen = (row) => saidOf(row).some(fits);
  const matches = plainPaths.map(match);
  for (const row in data.spans) matches[row] = Math.max(matches[row], match(plain(fileOf(row))));
  const exact = [...matches.keys()]
    .filter((row) => matches[row] > PART)
    .sort((a, b) => matches[b] - matches[a] || a - b);
  const found = [...members]
    .map(([number, rows]) => [
      rows,
      rows.filter((row) => matches[row] === PART && fits(about(row, number))),
      number,
    ])
    .filter(([, shown]) => shown.length);
  const section = ([rows, shown, number]) => {
    // Predictions come before given labels: they are what the user has not seen yet.
    const ranked = shown
      .map((row) => [row, about(row, number)])
      .sort(([, a], [, b]) => a[2] - b[2] || direction * (a[1] - b[1]));
    const count = `${shown.length < rows.length ? `${shown.length.toLocaleString()} of ` : ""}${rows.length.toLocaleString()}`;
    return element(
      "section",
      {},
      heading(classTitle(number), count),
      gallery(
        ranked.map(([row]) => row),
        only ? 200 : 20,
        number,
      ),
    );
  };
  const skipped = wanted.has("search")
    ? data.skipped.entries
        .filter(([path]) => match(plain(path)))
        .sort(([a], [b]) => match(plain(b)) - match(plain(a)))
    : [];
  byId("galleries").replaceChildren(
    exact.length ? exactMatches(exact, isChosen) : "",
    skipped.length ? element("section", {}, element("h3", {}, "Skipped"), table(skipped)) : "",
    found.length ? paged(element("div"), found, section, 200, 200) : "",
    exact.length || found.length || skipped.length ? "" : note("No item fits these choices."),
  );
}

// The address holds the choices, so that Back and a reload bring controls and galleries back together.
function followAddress(event) {
  if (event?.type === "hashchange" && byId(location.hash.slice(1))) return;
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const id of CONTROLS)
    Object.assign(
      byId(id),
      id === "doubtful" ? { checked: wanted.has(id) } : { value: wanted.get(id) ?? "" },
    );
  showItems(wanted);
  if (event?.type === "hashchange" && wanted.has("class")) byId("items").scrollIntoView();
}

function followControls() {
  const values = CONTROLS.map((id) => [
    id,
    id === "doubtful" ? byId(id).checked && "1" : byId(id).value,
  ]);
  const wanted = new URLSearchParams(values.filter(([, value]) => value));
  showItems(wanted);
  // The controls stay in view while the page scrolls, so the first match may lie above it.
  if (byId("items").getBoundingClientRect().top < 0) byId("items").scrollIntoView();
  if (location.protocol !== "data:") history.replaceState(null, "", `#${wanted}`);
}

const members = new Map([-1, ...data.classes.keys()].map((number) => [number, []]));
for (const row of data.paths.keys())
  for (const [number] of saidOf(row)) members.get(number).push(row);
// Among very many items, a search waits for a pause in the typing.
let pause;
byId("controls").addEventListener("input", (event) => {
  if (event.target.id === "whole")
    return document
      .querySelectorAll(".picture")
      .forEach((picture) => picture.replaceWith(tilePicture(picture.row)));
  clearTimeout(pause);
  if (data.paths.length < MANY_ITEMS) followControls();
  else pause = setTimeout(followControls, PAUSE_MS);
});
byId("controls").addEventListener("submit", (event) => event.preventDefault());
addEventListener("keydown", (event) => {
  if (
    event.key.toLowerCase() === "w" &&
    !isShortcut(event) &&
    !event.target.matches("#search, select")
  )
    byId("whole")?.click();
});
// A link to the address that the page has already raises no hashchange.
byId("table").addEventListener(
  "click",
  ({ target }) => target.closest("a")?.hash === location.hash && byId("items").scrollIntoView(),
);
addEventListener("hashchange", followAddress);
addEventListener("pageshow", (event) => event.persisted || followAddress());
byId("unusual")?.append(gallery(data.unusual, 20));
byId("groups")?.append(
  paged(
    element("div"),
    data.groups,
    ([size, rows], place) =>
      element(
        "section",
        {},
        heading(`Group ${place + 1}`, size.toLocaleString()),
        gallery(rows, 10),
      ),
    data.classes.length ? 3 : 100,
    100,
  ),
);
showList("suspects", data.suspects, groups);
showList("suspects", data.suspectWindows, (entries) => table(entries.map(suspectWindow)));
showList("suspects", data.remarks, table);
showList("duplicates", data.duplicates, groups);
showList("skipped", data.skipped, table);
