// Writing the predictions and the report.
import { byId, element, setText } from "./dom.js";
import { act, state } from "./server.js";

byId("write").onclick = () => act("finish");

function words({ writing, written, current, folder }) {
  if (!state.canSolve) return ["There is nothing to write yet", `Name ${state.closed ? "two classes" : "a class"} under Groups first.`];
  if (writing) return ["Writing the results…", state.extraction ? "First the features of the remaining files are extracted." : ""];
  if (current) return ["The results are written", `They are in ${folder}. You can go on answering, or stop cssc review with Ctrl-C.`];
  return [written ? "You have answered more since" : "Ready to finish", `The predictions and the report go to ${folder}.`];
}

export function show(before) {
  const { writing, current, folder } = state.results;
  const [headline, hint] = words(state.results);
  setText(byId("finish-state"), headline);
  setText(byId("finish-hint"), hint);
  byId("write").hidden = !state.canSolve || writing || current;
  byId("links").hidden = !current || writing;
  if (before) return;
  const place = `/files/${folder.split("/").filter(Boolean).map(encodeURIComponent).join("/")}/`;
  byId("links").replaceChildren(
    element("a", { href: `${place}report.html`, target: "_blank" }, "Open the report"),
    ...["predictions.csv", "predictions.xlsx"].map((name) => element("a", { href: place + name, download: name }, name)),
  );
}
