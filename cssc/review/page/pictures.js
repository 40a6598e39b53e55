// An item's picture: small, sharper when there is time, and large.
import { byId, element, listen, onClick } from "./dom.js";
import { recall, remember } from "./memory.js";

const AT_ONCE = 2; // The browser's other connections stay free for answers.
const waiting = [];
let loading = 0;
let showsWholes = recall("wholes");

const address = (size, item, box = "") =>
  `${size}/${size === "small" ? item.still : item.id}${box && `?box=${box}`}`;

export const small = (item) =>
  element("img", { src: address("small", item, showsWholes ? "" : item.box), alt: item.path });

function sharpening(item, box, properties) {
  const image = element("img", { src: address("small", item, box), ...properties });
  waiting.push([image, address("medium", item, box)]);
  setTimeout(sharpenNext);
  return image;
}

// A close-up can miss what matters, so it only ever stands beside the whole picture.
export function tilePicture(item) {
  const closeUp =
    item.box && !showsWholes
      ? [sharpening(item, item.box, { alt: "", className: "close-up" })]
      : [];
  return element(
    "span",
    { className: "picture", item },
    framed(sharpening(item, "", { alt: item.path }), item.box),
    ...closeUp,
  );
}

function showChoice() {
  byId("whole").firstChild.textContent = showsWholes ? "Show close-ups" : "Hide close-ups";
}

onClick("whole", () => {
  remember("wholes", (showsWholes = !showsWholes));
  showChoice();
  for (const picture of document.querySelectorAll(".picture"))
    picture.replaceWith(tilePicture(picture.item));
});
showChoice();

async function sharpenNext() {
  if (loading >= AT_ONCE) return;
  loading += 1;
  while (waiting.length) {
    const [image, src] = waiting.shift();
    if (image.isConnected)
      await element("img", { src })
        .decode()
        .then(
          () => (image.src = src),
          () => {},
        );
  }
  loading -= 1;
}

export const large = (item) => (item.picture ? heated(whole(item), item.box, item.heat) : "");

function whole(item) {
  if (item.kind !== "clip") return element("img", { src: `large/${item.id}`, alt: item.path });
  const video = element("video", {
    controls: true,
    autoplay: true,
    muted: true,
    loop: true,
    playsInline: true,
    poster: address("small", item),
  });
  const convert = () =>
    video.src.endsWith(`/original/${item.id}`) && (video.src = `video/${item.id}`);
  // With a video codec that it lacks, a browser plays the sound and reports no error.
  listen(video, { error: convert, loadedmetadata: () => video.videoWidth || convert() });
  // A window is always converted: a player would loop the whole recording.
  return Object.assign(video, { src: `${item.span ? "video" : "original"}/${item.id}` });
}
