// Names reach the page only as text nodes and properties, so they stay text.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const faint = (text) => element("span", { className: "faint" }, text);
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const ids = (items) => items.map((item) => item.id);
export const folded = (text) => text.normalize().trim().replace(/\s+/g, " ").toLowerCase();

// Only a change is written, since a screen reader says every one.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
