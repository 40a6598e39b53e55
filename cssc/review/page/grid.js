// Tiles that are ticked by click, drag or keyboard.
import { chooseClass, whichClass } from "./chooser.js";
import { element, ids, listen, setText } from "./dom.js";
import { tilePicture } from "./pictures.js";
import { act, state } from "./server.js";
import { enlarge } from "./viewer.js";
import { findMoreLike } from "./wanted.js";

const KEYS = ["arrowleft", "arrowright", "arrowup", "arrowdown", "space", "e", "c", "l"];

export async function giveClass(item) {
  const value = await chooseClass(whichClass(1), [item]);
  if (value) await act("label", { items: [item.id], value });
}

export class Grid {
  items = [];
  #ticks = null;
  #place = 0;
  #sweep = null;
  #tiles = new Map();

  // `caption` gives an item's line of text. An item that `isFixed` has no tick.
  constructor(
    holder,
    {
      ticked,
      caption,
      isFixed = () => false,
      onFixed = enlarge,
      canRelabel = true,
      onChange = () => {},
    },
  ) {
    Object.assign(this, { tickedFirst: ticked, caption, isFixed, onFixed, canRelabel, onChange });
    this.node = element("div", {
      className: `gallery ${ticked ? "ticked-first" : ""}`,
      role: "group",
    });
    holder.append(this.node);
    this.node.addEventListener("mouseover", (event) => {
      if (!event.buttons) this.#sweep = null;
      if (this.#sweep !== null) this.#set(this.#itemAt(event), this.#sweep);
    });
    addEventListener("mouseup", () => (this.#sweep = null));
  }

  // After an undo, the server tells how the items had been ticked.
  isTicked = (item) =>
    this.#ticks.get(item.id) ?? (this.tickedFirst ? !item.unticked : Boolean(item.ticked));
  get ticked() {
    return this.items.filter((item) => !this.isFixed(item) && this.isTicked(item));
  }
  get unticked() {
    return this.items.filter((item) => !this.isFixed(item) && !this.isTicked(item));
  }

  // Tiles that stay keep their pictures, their ticks and the focus.
  show(items, ticks) {
    const hadFocus = this.node.contains(document.activeElement);
    const isSamePage = ticks === this.#ticks && items.some((item) => this.#tiles.has(item.id));
    const movedTo = ids(items).indexOf(this.items[this.#place]?.id);
    if (!isSamePage) this.#place = 0;
    else this.#place = hadFocus && movedTo >= 0 ? movedTo : Math.min(this.#place, items.length - 1);
    [this.items, this.#ticks] = [items, ticks];
    this.#tiles = new Map(
      items.map((item) => [item.id, this.#tiles.get(item.id) ?? this.#tile(item)]),
    );
    const tiles = [...this.#tiles.values()];
    const changed =
      tiles.length !== this.node.children.length ||
      tiles.some((tile, index) => tile !== this.node.children[index]);
    if (changed) this.node.replaceChildren(...tiles);
    this.#paint();
    if (changed && hadFocus) tiles[this.#place]?.focus({ preventScroll: true });
  }

  setAll(ticked) {
    this.#ticks?.set(ids(this.items), ticked);
    this.#paint();
  }

  hasKey = (key) => this.items.length > 0 && KEYS.includes(key);

  // The first arrow only shows where the focus is.
  press(key, isShifted) {
    const item = this.items[this.#place];
    const columns = getComputedStyle(this.node).gridTemplateColumns.split(" ").length;
    const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
    if (!this.node.contains(document.activeElement)) this.#focus(this.#place);
    else if (step)
      this.#focus(
        this.#place + step,
        isShifted && !this.isFixed(item) ? this.isTicked(item) : null,
      );
    if (key === "space") this.#toggle(item);
    if (key === "e") enlarge(item);
    if (key === "c" && this.canRelabel) giveClass(item);
    if (key === "l" && this.canRelabel) findMoreLike(item);
  }

  #focus(place, sweep = null) {
    if (!this.items[place]) return;
    this.node.children[place].focus({ focusVisible: true });
    if (sweep !== null) this.#set(this.items[place], sweep);
  }

  #toggle(item) {
    if (this.isFixed(item)) this.onFixed(item);
    else this.#set(item, !this.isTicked(item));
  }

  #set(item, ticked) {
    if (!item || this.isFixed(item)) return;
    this.#ticks.set([item.id], ticked);
    this.#paint();
  }

  #itemAt(event) {
    return this.items.find((item) => item.id === event.target.closest(".tile")?.dataset.id);
  }

  #tile(item) {
    const tool = (text, title, use) => {
      const click = (event) => {
        tile.focus(); // The keys go on from here when the dialog has closed.
        use(this.#itemAt(event));
      };
      return element("button", { title, ariaLabel: title, tabIndex: -1, on: { click } }, text);
    };
    const tools = element(
      "div",
      { className: "tools" },
      item.picture ? tool("⤢", "Enlarge", enlarge) : "",
      this.canRelabel
        ? tool(state.tags ? "Tag" : "Class", `Give a ${state.tags ? "tag" : "class"}`, giveClass)
        : "",
      this.canRelabel ? tool("≈", "More like this", findMoreLike) : "",
    );
    const picture = item.picture
      ? tilePicture(item)
      : element("span", { className: "name" }, item.path);
    const tile = element(
      "div",
      { title: item.path, role: "checkbox" },
      picture,
      element("span", { className: "verdict" }),
      tools,
    );
    tile.dataset.id = item.id;
    // A mouse ticks as it goes down, and sweeps on. A finger that scrolls sends no mouse events.
    let isSweeping = false;
    return listen(tile, {
      focus: () => {
        this.#place = [...this.node.children].indexOf(tile);
        this.#paint();
      },
      mousedown: (event) => {
        const item = this.#itemAt(event);
        isSweeping = !event.button && !event.target.closest("button") && !this.isFixed(item);
        if (isSweeping) this.#set(item, (this.#sweep = !this.isTicked(item)));
      },
      click: (event) => {
        if (!isSweeping && !event.target.closest("button")) this.#toggle(this.#itemAt(event));
        isSweeping = false;
      },
    });
  }

  #paint() {
    this.items.forEach((item, place) => {
      const [tile, { text, look = "" }] = [this.#tiles.get(item.id), this.caption(item)];
      const isInBurst = item.burst !== null && item.burst === this.items[place - 1]?.burst;
      Object.assign(tile, {
        className: `tile ${look} ${isInBurst ? "in-burst" : ""}`,
        tabIndex: place === this.#place ? 0 : -1,
      });
      Object.assign(
        tile,
        this.isFixed(item)
          ? { role: "button", ariaChecked: null }
          : { role: "checkbox", ariaChecked: String(this.isTicked(item)) },
      );
      setText(Object.assign(tile.querySelector(".verdict"), { hidden: !text }), text);
    });
    this.onChange();
  }
}
