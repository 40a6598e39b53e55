// One item, enlarged.
import { byId, element, listen, onClick } from "./dom.js";
import { large } from "./pictures.js";

const dialog = byId("viewer");
let items = [];
let place = 0;

function turn(step) {
  place = (place + step + items.length) % items.length;
  byId("enlarged").replaceChildren(large(items[place]), element("p", {}, items[place].path));
}

// The arrows lead to the others `among` which it stands.
export function enlarge(item, among = [item]) {
  [items, place] = [among, among.indexOf(item)];
  byId("previous").hidden = byId("next").hidden = items.length < 2;
  turn(0);
  dialog.showModal();
}

onClick("previous", () => turn(-1));
onClick("next", () => turn(1));
listen(dialog, {
  close: () => dialog.open || byId("enlarged").replaceChildren(),
  click: (event) => event.target.matches("img, dialog") && dialog.close(),
  keydown(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && items.length > 1 && !event.target.matches("video")) turn(step);
    if (event.key.toLowerCase() === "e" && !event.repeat) dialog.close();
  },
});
