// The keyboard: a key goes to the focused control, the view's grid, or the control that names it.
import { continuesWord, endWord, noteStrayLetter, startWord } from "./guard.js";

// The controls that the browser itself presses with a key.
const PRESSED_BY = { space: "button, video, input", enter: "button, video, a" };

const controlFor = (key) =>
  [...document.querySelectorAll("[data-key]")].find(
    (control) => control.dataset.key.split(" ").includes(key) && control.checkVisibility(),
  );

function use(control) {
  if (control.type !== "search") return control.click();
  control.focus();
  control.select();
}

function inDialog(event, key) {
  if (key !== "enter") return;
  if (event.repeat) event.preventDefault();
  startWord();
}

function inSearch(event, key) {
  if (!["escape", "enter"].includes(key) || event.isComposing) return;
  event.preventDefault();
  event.target.blur();
}

function onPage(event, key, grid) {
  const control = controlFor(key);
  const isNative = key in PRESSED_BY && event.target.matches(PRESSED_BY[key]);
  const isMove = key.length > 1 && !(key in PRESSED_BY);
  if (isMove) endWord();
  else if (event.repeat || continuesWord(key, Boolean(control || isNative || grid?.hasKey(key))))
    return event.preventDefault();
  if (isNative) return;
  if (grid?.hasKey(key)) {
    event.preventDefault();
    grid.press(key, event.shiftKey);
  } else if (control) {
    event.preventDefault();
    use(control);
  } else if (key.length === 1) noteStrayLetter();
}

export function followKeys(currentGrid) {
  addEventListener("keydown", (event) => {
    const key = event.key === " " ? "space" : event.key.toLowerCase();
    const isChord =
      (event.ctrlKey || event.metaKey) && !event.repeat && !event.target.closest("dialog");
    if (isChord && controlFor(`ctrl+${key}`)) {
      event.preventDefault();
      return use(controlFor(`ctrl+${key}`));
    }
    if (
      event.altKey ||
      event.ctrlKey ||
      event.metaKey ||
      ["shift", "capslock", "dead"].includes(key)
    )
      return;
    if (event.target.closest("dialog")) inDialog(event, key);
    else if (event.target.matches("input[type=search]")) inSearch(event, key);
    else if (!event.target.matches("input[type=text], select")) onPage(event, key, currentGrid());
  });
  // After a click, Space and Enter must not press that button again, even when its dialog has closed.
  addEventListener(
    "click",
    (event) => event.detail && event.target.closest("body > :not(dialog) :is(button, a)")?.blur(),
    { capture: true },
  );
}
