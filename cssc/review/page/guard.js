// An answer needs a deliberate act on what is on the screen. A double click, a held key and
// a word that is typed outside a text field are none.
import { listen } from "./dom.js";

const SEEING_MS = 350;
const NEXT_LETTER_MS = 250; // Nobody answers as fast as this.
const WORD_PAUSE_MS = 600;
let questions = 0;
let lettersWaitUntil = 0;
let keysWaitUntil = 0;
let firstClicked = null;

const isSeen = () => !document.body.classList.contains("unseen");
const hasLoaded = (image) =>
  image.complete || new Promise((done) => listen(image, { load: done, error: done }));

// Answers count once the new question's pictures have been there for a moment.
export async function newQuestion(holder) {
  const number = ++questions;
  document.body.classList.add("unseen");
  const inView = [...holder.querySelectorAll("img")].filter(
    (image) => image.getBoundingClientRect().top < innerHeight,
  );
  await Promise.all(inView.map(hasLoaded));
  setTimeout(() => number === questions && document.body.classList.remove("unseen"), SEEING_MS);
}

export function onAnswer(button, answer) {
  listen(button, { click: (event) => event.detail < 2 && isSeen() && answer() });
}

export function startWord() {
  keysWaitUntil = performance.now() + WORD_PAUSE_MS;
}

export function endWord() {
  keysWaitUntil = lettersWaitUntil = 0;
}

// One stray letter is a slip. It is the start of a word only if another follows at once.
export function noteStrayLetter() {
  lettersWaitUntil = performance.now() + NEXT_LETTER_MS;
}

// A shortcut prolongs a word only at the pace of typing, so trying it again always gets through.
export function continuesWord(key, isShortcut) {
  const now = performance.now();
  if (now >= keysWaitUntil && !(now < lettersWaitUntil && /^\p{L}$/u.test(key))) return false;
  keysWaitUntil = Math.max(keysWaitUntil, now + (isShortcut ? NEXT_LETTER_MS : WORD_PAUSE_MS));
  return true;
}

// The first click of two may open a dialog, close one or turn the page. The second is not for
// what has come under the pointer.
function dropStrayClick(event) {
  const clicked = event.target.closest("button, a, label, .tile") ?? event.target;
  if (event.detail === 1 && event.type === "mousedown") firstClicked = clicked;
  if (event.detail < 2 || clicked === firstClicked) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

for (const kind of ["mousedown", "click", "dblclick"])
  addEventListener(kind, dropStrayClick, { capture: true });
