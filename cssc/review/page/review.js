// Names reach the page only as text nodes, so they stay text.
const byId = (id) => document.getElementById(id);
const KEYS = { s: "same", d: "different", k: "skip", " ": "skip", u: "undo", z: "undo", c: "name" };
const open = { name: null, count: 0 };
let state = null;
let busy = false;
let nActions = 0;
let failure = "";

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("cssc review is not running. Start it again; the earlier answers are saved.");
  });
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return content;
}

function showProblem(text) {
  byId("problem").textContent = text;
  byId("problem").hidden = !text;
}

async function act(action, items = [], value = null) {
  if (busy) return;
  busy = true;
  nActions += 1;
  try {
    const next = await call(action, { items: items.map((item) => item.id), value });
    failure = "";
    byId("chooser").close();
    show(next);
  } catch (error) {
    byId("chooser").close();
    showProblem((failure = `That was not saved. ${error.message}`));
  }
  busy = false;
}

function large(item) {
  const picture = item.picture ? element("img", { src: `/large/${item.id}`, alt: item.path }) : "";
  const label = element("b", {}, item.given ? `${item.label} ` : "");
  return element("figure", { className: "large" }, picture, element("figcaption", { title: item.path }, label, element("span", { className: "faint" }, item.path)));
}

function choices(item) {
  const buttons = state.classes.map((name, index) =>
    element("button", { onclick: () => act("label", [item], name) }, `${name} `, index < 9 ? element("kbd", {}, index + 1) : ""),
  );
  const input = element("input", { placeholder: "Type a class, old or new", ariaLabel: "Class", required: true, maxLength: 200 });
  const known = element("datalist", { id: `known-${item.id}` }, ...state.classes.map((value) => element("option", { value })));
  input.setAttribute("list", known.id);
  const onsubmit = (event) => {
    event.preventDefault();
    act("label", [item], input.value);
  };
  return element("div", { className: "choices" }, ...buttons, element("form", { onsubmit }, input, known, element("button", {}, "Add")));
}

function choose(item) {
  byId("chosen").replaceChildren(large(item));
  byId("choices").replaceChildren(choices(item));
  byId("chooser").showModal();
}

function showQuestion() {
  const { question } = state;
  byId("stage").replaceChildren(...question.map(large));
  byId("naming").replaceChildren(question.length === 1 ? choices(question[0]) : "");
  byId("naming").hidden = question.length !== 1;
  if (question.length === 1 && matchMedia("(hover: hover)").matches) byId("naming").querySelector("input").focus();
}

function showProgress() {
  const { progress, answers } = state;
  const parts = [`${answers} ${answers === 1 ? "answer" : "answers"}`];
  if (progress) {
    const wrong = progress.wrong < 0.005 ? "under 1" : `about ${Math.round(100 * progress.wrong)}`;
    parts.push(`${progress.doubtful} in doubt`, `${wrong}% estimated wrong`);
  }
  byId("progress").textContent = parts.join(" · ");
  byId("bar").value = progress ? 1 - progress.wrong : 0;
}

function show(next) {
  const before = state;
  const key = (s) => JSON.stringify(s?.question.map((item) => item.id));
  const typing = byId("naming").querySelector("input")?.value;
  state = next;
  if (key(before) !== key(state) || (String(before.classes) !== String(state.classes) && !typing)) showQuestion();
  if (before?.solves !== state.solves) showGalleries().catch(() => {});
  const size = state.question.length;
  const idle = state.solving ? "Choosing the next question…" : "There is nothing left to ask.";
  byId("prompt").textContent = [idle, "What is this?", "Are these two the same kind?"][size];
  byId("title").textContent = state.title;
  for (const id of ["same", "different", "name"]) byId(id).hidden = size !== 2;
  byId("skip").hidden = size === 0;
  byId("named").hidden = size !== 1 || !state.canSolve;
  byId("undo").disabled = !state.canUndo;
  showProgress();
  showProblem(failure || state.problem);
  for (const item of state.upcoming) if (item.picture) new Image().src = `/large/${item.id}`;
}

function tile(item) {
  const look = item.given ? "given" : item.confidence < state.doubtBelow ? "doubtful" : "";
  return element(
    "button",
    { className: `tile ${look}`, title: item.path, onclick: () => choose(item) },
    item.picture ? element("img", { src: `/small/${item.id}`, alt: item.path, loading: "lazy" }) : element("span", {}, item.path),
    element("span", { className: "verdict" }, item.given ? "given" : `${Math.floor(100 * item.confidence)}%`),
  );
}

async function showGalleries() {
  const galleries = await call(`galleries?${new URLSearchParams(open.name === null ? {} : { open: open.name, count: open.count })}`);
  byId("galleries").replaceChildren(
    ...galleries.map(({ name, size, items }) => {
      const onclick = () => {
        Object.assign(open, { name, count: items.length + 50 });
        showGalleries();
      };
      return element(
        "section",
        {},
        element("h3", {}, name || "Of no named class", element("span", { className: "faint" }, ` ${size}`)),
        element("div", { className: "gallery" }, ...items.map(tile)),
        items.length < size ? element("button", { className: "more", onclick }, "More") : "",
      );
    }),
  );
}

async function poll() {
  const started = nActions;
  try {
    const next = await call("state");
    // A reply that left before the last answer would bring the old question back.
    if (!busy && started === nActions) show(next);
  } catch (error) {
    showProblem(error.message);
  }
  setTimeout(poll, 400);
}

for (const relation of ["same", "different"]) byId(relation).onclick = () => act("pair", state.question, relation);
byId("skip").onclick = () => act("skip", state.question);
byId("undo").onclick = () => act("undo");
byId("named").onclick = () => act("named");
byId("name").onclick = () => choose(state.question[0]);

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === " " && event.target.matches("button")) return;
  const inDialog = byId("chooser").open;
  const button = /^[1-9]$/.test(event.key)
    ? byId(inDialog ? "choices" : "naming").querySelectorAll(".choices > button")[event.key - 1]
    : !inDialog && byId(KEYS[event.key.toLowerCase()]);
  if (button && !button.hidden) {
    event.preventDefault();
    button.click();
  }
});
poll();
