// An item's picture: small, sharper when there is time, and large.
import { byId, element, listen, onClick } from "./dom.js";
import { recall, remember } from "./memory.js";

const AT_ONCE = 2; // The browser's other connections stay free for answers.
const waiting = [];
let loading = 0;
let showsWholes = recall("wholes");

const isCloseUp = (item) => item.box && !showsWholes;
const address = (size, item) => `${size}/${item.id}${isCloseUp(item) ? `?box=${item.box}` : ""}`;

export const small = (item) => element("img", { src: address("small", item), alt: item.path });

// In a fixed scene it is the place that matters or, on request, the whole with that place marked.
export function tilePicture(item) {
  const image = small(item);
  waiting.push([image, address("medium", item)]);
  setTimeout(sharpenNext);
  return element("span", { className: "picture", item }, isCloseUp(item) ? image : framed(image, item.box));
}

function showChoice() {
  byId("whole").firstChild.textContent = showsWholes ? "Close-ups" : "Whole pictures";
}

onClick("whole", () => {
  remember("wholes", (showsWholes = !showsWholes));
  showChoice();
  for (const own of document.querySelectorAll(".picture")) own.replaceWith(tilePicture(own.item));
});
showChoice();

async function sharpenNext() {
  if (loading >= AT_ONCE) return;
  loading += 1;
  while (waiting.length) {
    const [image, src] = waiting.shift();
    if (image.isConnected) await element("img", { src }).decode().then(() => (image.src = src), () => {});
  }
  loading -= 1;
}

export const large = (item) => (item.picture ? framed(whole(item), item.box) : "");

function whole(item) {
  if (item.kind !== "clip") return element("img", { src: `large/${item.id}`, alt: item.path });
  const video = element("video", { controls: true, autoplay: true, muted: true, loop: true, playsInline: true, poster: `small/${item.id}` });
  const convert = () => video.src.endsWith(`/original/${item.id}`) && (video.src = `video/${item.id}`);
  // With a video codec that it lacks, a browser plays the sound and reports no error.
  listen(video, { error: convert, loadedmetadata: () => video.videoWidth || convert() });
  // A window is always converted: a player would loop the whole recording.
  return Object.assign(video, { src: `${item.span ? "video" : "original"}/${item.id}` });
}
