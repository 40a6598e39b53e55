// Writing the predictions and the report.
import { byId, element, onClick, setText } from "./dom.js";
import { act, call, state } from "./server.js";

let areLinksDue = true;

onClick("write", () => act("finish"));

const lacksAClass = () => state.closed && state.classes.length === 1;

function words({ writing, written, current, folder }) {
  if (lacksAClass())
    return ["There is nothing to write yet", "Name two classes under Groups first."];
  if (writing)
    return [
      "Writing the results…",
      state.extraction ? "First the features of the remaining files are extracted." : "",
    ];
  if (current)
    return [
      "The results are written",
      `They are in ${folder}. You can go on answering, or stop cssc review with Ctrl-C.`,
    ];
  return [
    written ? "The results are out of date" : "Ready to finish",
    `The ${state.canSolve ? "predictions" : "groups"} and the report go to ${folder}.`,
  ];
}

const download = ({ name, href }) => element("a", { href, download: "" }, name);

async function showLinks() {
  const { report, tables, subtitles } = await call("results");
  byId("links").replaceChildren(
    element("a", { href: report, target: "_blank" }, "Open the report"),
    ...tables.map(download),
  );
  byId("subtitles").replaceChildren(
    ...(subtitles.length ? ["Subtitles:", ...subtitles.map(download)] : []),
  );
}

export function show(before) {
  const { writing, current } = state.results;
  const [headline, hint] = words(state.results);
  const isWritten = current && !writing;
  setText(byId("finish-state"), headline);
  setText(byId("finish-hint"), hint);
  byId("write").hidden = lacksAClass() || writing || current;
  byId("written").hidden = !isWritten;
  if (isWritten && (areLinksDue || !before)) showLinks().catch(() => (areLinksDue = true));
  areLinksDue = !isWritten;
}
