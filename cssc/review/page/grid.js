// Tiles that are ticked by click, drag or keyboard.
import { chooseClass } from "./chooser.js";
import { element } from "./dom.js";
import { enlarge, sharpened } from "./pictures.js";
import { act } from "./server.js";

export async function giveClass(item) {
  const value = await chooseClass("Which class is this?", [item]);
  if (value) await act("label", { items: [item.id], value });
}

export class Grid {
  items = [];
  flipped = new Set();
  #place = 0;
  #sweep = null;
  #tiles = new Map();

  // `caption` gives an item's line of text. An item that `isFixed` has no tick.
  constructor(holder, { ticked, caption, isFixed = () => false, onFixed = enlarge, canRelabel = true, onChange = () => {} }) {
    Object.assign(this, { tickedFirst: ticked, caption, isFixed, onFixed, canRelabel, onChange });
    this.node = element("div", { className: `gallery ${ticked ? "ticked-first" : ""}`, role: "group" });
    holder.append(this.node);
    this.node.onpointerover = (event) => {
      if (!event.buttons) this.#sweep = null;
      if (this.#sweep !== null) this.#set(this.#itemAt(event), this.#sweep);
    };
    addEventListener("pointerup", () => (this.#sweep = null));
  }

  isTicked = (item) => this.tickedFirst !== this.flipped.has(item.id);
  get ticked() { return this.items.filter((item) => !this.isFixed(item) && this.isTicked(item)); }
  get unticked() { return this.items.filter((item) => !this.isFixed(item) && !this.isTicked(item)); }

  // Tiles that stay keep their pictures, their ticks and the focus.
  show(items, flipped = this.flipped) {
    const hadFocus = this.node.contains(document.activeElement);
    if (flipped !== this.flipped) this.#place = 0;
    [this.items, this.flipped] = [items, flipped];
    this.#tiles = new Map(items.map((item) => [item.id, this.#tiles.get(item.id) ?? this.#tile(item)]));
    const tiles = [...this.#tiles.values()];
    const changed = tiles.length !== this.node.children.length || tiles.some((tile, index) => tile !== this.node.children[index]);
    if (changed) this.node.replaceChildren(...tiles);
    this.#place = Math.max(Math.min(this.#place, items.length - 1), 0);
    this.#paint();
    if (changed && hadFocus) tiles[this.#place]?.focus({ preventScroll: true });
  }

  setAll(ticked) {
    for (const item of this.items) this.flipped[ticked === this.tickedFirst ? "delete" : "add"](item.id);
    this.#paint();
  }

  // Whether the key was the grid's. The first key only shows where the focus is.
  handleKey(key, isShifted) {
    const item = this.items[this.#place];
    const columns = getComputedStyle(this.node).gridTemplateColumns.split(" ").length;
    const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
    if (!item || !(step || [" ", "e", "c"].includes(key))) return false;
    if (!this.node.contains(document.activeElement)) this.#focus(this.#place);
    else if (step) this.#focus(this.#place + step, isShifted && !this.isFixed(item) ? this.isTicked(item) : null);
    if (key === " ") this.#press(item);
    if (key === "e") enlarge(item);
    if (key === "c" && this.canRelabel) giveClass(item);
    return true;
  }

  #focus(place, sweep = null) {
    if (!this.items[place]) return;
    this.node.children[place].focus({ focusVisible: true });
    if (sweep !== null) this.#set(this.items[place], sweep);
  }

  #press(item) {
    if (this.isFixed(item)) this.onFixed(item);
    else this.#set(item, !this.isTicked(item));
  }

  #set(item, ticked) {
    if (!item || this.isFixed(item)) return;
    this.flipped[ticked === this.tickedFirst ? "delete" : "add"](item.id);
    this.#paint();
  }

  #itemAt(event) {
    return this.items.find((item) => item.id === event.target.closest(".tile")?.dataset.id);
  }

  #tile(item) {
    const tool = (text, title, use) => element("button", { title, ariaLabel: title, tabIndex: -1, onclick: (event) => use(this.#itemAt(event)) }, text);
    const tools = element("div", { className: "tools" }, item.picture ? tool("⤢", "Enlarge", enlarge) : "", this.canRelabel ? tool("Class", "Give a class", giveClass) : "");
    const picture = item.picture ? sharpened(item) : element("span", { className: "name" }, item.path);
    const tile = element("div", { title: item.path, role: "checkbox" }, picture, element("span", { className: "verdict" }), tools);
    tile.dataset.id = item.id;
    tile.onfocus = () => {
      this.#place = [...this.node.children].indexOf(tile);
      this.#paint();
    };
    // A mouse ticks as it goes down, and sweeps on. A finger must be free to scroll.
    let isSweeping = false;
    tile.onpointerdown = (event) => {
      const own = this.#itemAt(event);
      isSweeping = event.pointerType === "mouse" && !event.button && !event.target.closest("button") && !this.isFixed(own);
      if (isSweeping) this.#set(own, (this.#sweep = !this.isTicked(own)));
    };
    tile.onclick = (event) => {
      if (!isSweeping && !event.target.closest("button")) this.#press(this.#itemAt(event));
      isSweeping = false;
    };
    return tile;
  }

  #paint() {
    this.items.forEach((item, place) => {
      const [tile, { text, look = "" }] = [this.#tiles.get(item.id), this.caption(item)];
      Object.assign(tile, { className: `tile ${look}`, tabIndex: place === this.#place ? 0 : -1 });
      Object.assign(tile, this.isFixed(item) ? { role: "button", ariaChecked: null } : { role: "checkbox", ariaChecked: String(this.isTicked(item)) });
      Object.assign(tile.querySelector(".verdict"), { textContent: text, hidden: !text });
    });
    this.onChange();
  }
}
