// An answer needs a deliberate act on what is on the screen. A double click, a held key and
// typing that runs on past a dialog are none.
const SEEING_MS = 350;
const TYPING_MS = 600;
let questions = 0;
let typingUntil = 0;

export const isSeen = () => !document.body.classList.contains("unseen");

// Answers count once the new question's pictures have been there for a moment.
export async function newQuestion(holder) {
  const number = ++questions;
  document.body.classList.add("unseen");
  const inView = [...holder.querySelectorAll("img")].filter((image) => image.getBoundingClientRect().top < innerHeight);
  await Promise.allSettled(inView.map((image) => image.complete || new Promise((done) => ["load", "error"].forEach((kind) => image.addEventListener(kind, done)))));
  setTimeout(() => number === questions && document.body.classList.remove("unseen"), SEEING_MS);
}

export function onAnswer(button, answer) {
  button.onclick = (event) => event.detail < 2 && isSeen() && answer();
}

export const isTyping = () => performance.now() < typingUntil;

export function noteTyping() {
  typingUntil = performance.now() + TYPING_MS;
}
