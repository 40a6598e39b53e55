// Names reach the page only as text nodes and properties, so they stay text.
export const byId = (id) => document.getElementById(id);

// Always listeners: a handler property such as `onkeydown` cancels its event by returning false.
export function listen(node, listeners) {
  for (const [kind, listener] of Object.entries(listeners)) node.addEventListener(kind, listener);
  return node;
}

export const onClick = (id, click) => listen(byId(id), { click });

export function element(tag, { on = {}, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return listen(node, on);
}

export const faint = (text) => element("span", { className: "faint" }, text);
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const ids = (items) => items.map((item) => item.id);
export const folded = (text) => text.normalize().trim().replace(/\s+/g, " ").toLowerCase();

// A long name wraps after its underscores and slashes, rather than inside a word.
const wrappable = (text) =>
  text
    .split(/(?<=[_/])/)
    .flatMap((part) => [element("wbr"), part])
    .slice(1);

// Only a change is written, since a screen reader says every one.
export function setText(node, text) {
  if (node.textContent !== text) node.replaceChildren(...wrappable(text));
}

// Shows a dialog, and gives the value that it is closed with: empty if it is cancelled.
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }),
  );
}
