// The frame around the views: the header, and undo.
import * as classes from "./classes.js";
import { byId, counted, onClick, setText } from "./dom.js";
import * as find from "./find.js";
import * as finish from "./finish.js";
import * as groups from "./groups.js";
import { followKeys } from "./keys.js";
import * as measure from "./measure.js";
import * as overview from "./overview.js";
import * as pairs from "./pairs.js";
import { act, onState, poll, state } from "./server.js";
import * as suspects from "./suspects.js";
import * as timeline from "./timeline.js";
import { want } from "./wanted.js";

const VIEWS = new Map(
  Object.entries({ overview, groups, pairs, classes, measure, finish, find, suspects, timeline }),
);
const VIEW_OF_STEP = {
  overview: "overview",
  group: "groups",
  "skip group": "groups",
  pair: "pairs",
  skip: "pairs",
  measure: "measure",
  check: "measure",
  named: "groups",
  "give up": "measure",
  keep: "suspects",
  threshold: "classes",
  span: "timeline",
};
const IS_PROOF = { find: false, look: false, prove: true, "start proof": true };
const viewName = () => (VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "groups");
let shown = null;

function showHeader() {
  const { title, extraction, progress, answers, lastStep } = state;
  setText(byId("title"), title);
  document.title = `${title} · cssc review`;
  setText(byId("n-suspects"), state.nSuspects ? ` (${state.nSuspects.toLocaleString()})` : "");
  document.body.classList.toggle("with-tags", state.tags);
  setText(byId("classes-title"), state.tags ? "Tags" : "Classes");
  for (const word of document.querySelectorAll(".kind"))
    setText(word, state.tags ? "tag" : "class");
  byId("class-search").placeholder = `Find a ${state.tags ? "tag" : "class"} (F)`;
  byId("failure").hidden = !state.failure;
  setText(byId("failure-cause"), `The model could not be fitted: ${state.failure}`);
  document.body.classList.toggle("with-boxes", state.hasBoxes);
  byId("whole").hidden = !state.hasBoxes;
  byId("timeline-link").hidden = !state.hasRecordings;
  byId("extraction").hidden = !extraction;
  if (extraction) {
    Object.assign(byId("extraction").firstChild, { max: extraction[1], value: extraction[0] });
    setText(
      byId("extraction").lastChild,
      `${extraction[0].toLocaleString()} of ${extraction[1].toLocaleString()} items read`,
    );
  }
  const parts = [counted(answers, "answer")];
  if (progress)
    parts.push(
      `${progress.doubtful.toLocaleString()} doubtful`,
      ...(progress.unnamed
        ? [`${progress.unnamed.toLocaleString()} ${state.tags ? "without a tag" : "of no class"}`]
        : []),
    );
  setText(byId("progress"), parts.join(" · "));
  Object.assign(byId("undo"), {
    disabled: !lastStep,
    title: lastStep ? `Take back ${lastStep.summary}` : "",
  });
}

function showView() {
  const name = viewName();
  if (name === shown) return;
  VIEWS.get(shown)?.leave?.();
  shown = name;
  for (const section of document.querySelectorAll("[data-view]"))
    section.hidden = section.dataset.view !== name;
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  byId("keys").hidden = !VIEWS.get(name).grid;
  if (document.activeElement.matches("nav a")) document.activeElement.blur();
  if (state) VIEWS.get(name).show(null);
}

// At once: the address tells of its change later, when the next key may have gone to the old view.
function goTo(name) {
  location.hash = name;
  showView();
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(link.hash);
  });
}

// What is taken back comes on the screen.
onClick("undo", async (event) => {
  const { number, action, label } = state.lastStep;
  if (event.detail > 1 || !(await act("undo", { value: number }))) return;
  if (action in IS_PROOF) want(label, IS_PROOF[action]);
  else if (VIEW_OF_STEP[action]) goTo(VIEW_OF_STEP[action]);
});

addEventListener("wanted", () => (shown === "find" ? find.show(null) : goTo("find")));

followKeys(() => VIEWS.get(viewName()).grid);
addEventListener("hashchange", showView);
onState((before) => {
  showHeader();
  if (!before && !state.classes.length && !state.answers && shown === "groups" && !location.hash)
    return goTo("overview");
  VIEWS.get(viewName()).show(before);
});
showView();
poll();
