"use strict";
// Names reach the page only through textContent and title, so they stay text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const FIRST_TILES = 20;
const MORE_TILES = 200;

function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const className = (row) => data.classes[data.predicted[row]] ?? "Of no named class";

function tile(row, withClass) {
  const confidence = data.confidence[row];
  const sureness = data.given[row] ? "given" : `${Math.floor(100 * confidence)}%`;
  const state = data.given[row] ? "given" : confidence < data.doubtBelow ? "doubtful" : "";
  const node = element("figure", `tile ${state}`);
  node.title = `${data.paths[row]}\n${className(row)}, ${sureness}`;
  if (row in data.pictures) {
    const image = element("img");
    image.src = `data:image/jpeg;base64,${data.pictures[row]}`;
    image.alt = data.paths[row];
    image.loading = "lazy";
    node.append(image);
  }
  node.append(
    element("span", "verdict", withClass ? `${sureness} ${className(row)}` : sureness),
    element("span", "faint", data.paths[row].split("/").pop()),
  );
  return node;
}

function gallery(rows, withClass = true) {
  const tiles = element("div", "gallery");
  const more = element("button");
  const show = (count) => {
    const from = tiles.children.length;
    tiles.append(...rows.slice(from, from + count).map((row) => tile(row, withClass)));
    const left = rows.length - tiles.children.length;
    more.textContent = `Show more (${left.toLocaleString()} left)`;
    more.hidden = left === 0;
  };
  more.onclick = () => show(MORE_TILES);
  show(FIRST_TILES);
  return element("div", "", tiles, more);
}

function showClasses() {
  const wanted = byId("search").value.normalize().toLowerCase();
  const direction = Number(byId("order").value);
  const everything = wanted || byId("all").checked || byId("partial").hidden;
  const sections = members.map((rows) => {
    const shown = rows
      .filter((row) => everything || row in data.pictures)
      .filter((row) => !wanted || data.paths[row].normalize().toLowerCase().includes(wanted))
      // Predictions come before given labels: they are what the user has not seen yet.
      .sort((a, b) => data.given[a] - data.given[b] || direction * (data.confidence[a] - data.confidence[b]));
    if (!shown.length) return "";
    const given = rows.filter((row) => data.given[row]).length;
    const counts = element("span", "faint", ` ${(rows.length - given).toLocaleString()} predicted, ${given.toLocaleString()} given`);
    return element("section", "", element("h3", "", className(rows[0]), counts), gallery(shown, false));
  });
  byId("galleries").replaceChildren(...sections);
  if (!sections.some(Boolean)) byId("galleries").append(element("p", "faint", "No file has that in its name."));
}

function showGroups(id, groups, caption) {
  byId(id)?.append(...groups.map((rows, index) => element("div", "", element("p", "faint", caption(rows, index)), gallery(rows))));
}

const members = Array.from({ length: data.classes.length + 1 }, () => []);
data.predicted.forEach((number, row) => members.at(number).push(row));
const nPictures = Object.keys(data.pictures).length;
byId("partial").hidden = nPictures === 0 || nPictures === data.paths.length;
for (const id of ["search", "order", "all"]) byId(id).oninput = showClasses;
showClasses();
byId("unsure")?.append(gallery(data.unsure));
byId("suspect-labels")?.append(gallery(data.suspectLabels));
showGroups("suspect-pairs", data.suspectPairs, (_, index) => `Said to be ${data.suspect_pairs[index][2] ? "the same" : "different"}`);
showGroups("contradictions", data.contradictions, () => "Each is the same as the next, yet the ends differ");
showGroups("duplicate-groups", data.duplicates, (rows, index) => (index < data.nIdentical ? "Identical" : "One photo") + (new Set(rows.map(className)).size > 1 ? ", yet in different classes" : ""));
