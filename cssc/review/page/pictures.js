// An item's picture: small, sharper when there is time, and large.
import { element, listen } from "./dom.js";

const AT_ONCE = 2; // The browser's other connections stay free for answers.
const waiting = [];
let loading = 0;

export const small = (item) => element("img", { src: `small/${item.id}`, alt: item.path });

export function sharpened(item) {
  const image = small(item);
  waiting.push([image, `medium/${item.id}`]);
  setTimeout(sharpenNext);
  return image;
}

async function sharpenNext() {
  if (loading >= AT_ONCE) return;
  loading += 1;
  while (waiting.length) {
    const [image, src] = waiting.shift();
    if (image.isConnected) await element("img", { src }).decode().then(() => (image.src = src), () => {});
  }
  loading -= 1;
}

export function large(item) {
  if (!item.picture) return "";
  if (item.kind !== "clip") return element("img", { src: `large/${item.id}`, alt: item.path });
  const video = element("video", { controls: true, autoplay: true, muted: true, loop: true, playsInline: true, poster: `small/${item.id}` });
  const convert = () => video.src.endsWith(`/original/${item.id}`) && (video.src = `video/${item.id}`);
  // With a video codec that it lacks, a browser plays the sound and reports no error.
  listen(video, { error: convert, loadedmetadata: () => video.videoWidth || convert() });
  // A window is always converted: a player would loop the whole recording.
  return Object.assign(video, { src: `${item.span ? "video" : "original"}/${item.id}` });
}
