// A few labelled items of a class, beside a question about it.
import { element, faint, ids } from "./dom.js";
import { small } from "./pictures.js";
import { enlarge } from "./viewer.js";

export function showExamples(holder, items = [], title = "Examples") {
  const examples = items.filter((item) => item.picture);
  if (holder.dataset.shown === (holder.dataset.shown = ids(examples).join())) return holder;
  const buttons = examples.map((item) =>
    element(
      "button",
      { title: "Enlarge", on: { click: () => enlarge(item, examples) } },
      small(item),
    ),
  );
  holder.replaceChildren(examples.length && title ? faint(title) : "", ...buttons);
  return holder;
}
