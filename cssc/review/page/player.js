// A whole recording, at any second. What the browser cannot play comes as converted excerpts.
import { element, listen } from "./dom.js";

const EXCERPT = 30; // Seconds, as the server makes them.

export class Player {
  #excerptAt = null;
  #playhead;

  // `id` is that of any of its windows.
  constructor(holder, id, length, onMove) {
    Object.assign(this, { holder, id, length, onMove });
    this.#load(0, false);
  }

  get isPlaying() {
    return !this.#playhead.video.paused;
  }
  get seconds() {
    return (this.#excerptAt ?? 0) + this.#playhead.seconds;
  }

  set seconds(value) {
    const isBeyond =
      this.#excerptAt !== null && (value < this.#excerptAt || value >= this.#excerptAt + EXCERPT);
    if (isBeyond) this.#convert(value, this.isPlaying);
    else this.#playhead.seconds = value - (this.#excerptAt ?? 0);
    this.onMove();
  }

  play(plays) {
    if (plays)
      this.#playhead.video.play().catch(() => {}); // A pause may come before it starts.
    else this.#playhead.video.pause();
  }

  #convert(seconds, plays) {
    this.#excerptAt = EXCERPT * Math.floor(seconds / EXCERPT);
    this.#load(seconds - this.#excerptAt, plays);
  }

  #load(seconds, autoplay) {
    const isOriginal = this.#excerptAt === null;
    const video = element("video", {
      autoplay,
      muted: true,
      playsInline: true,
      src: isOriginal ? `original/${this.id}` : `video/${this.id}?from=${this.#excerptAt}`,
    });
    const giveUp = () =>
      isOriginal && video.isConnected && this.#convert(this.seconds, this.isPlaying);
    const ended = () =>
      !isOriginal &&
      this.#excerptAt + EXCERPT < this.length &&
      this.#convert(this.#excerptAt + EXCERPT, true);
    // With a video codec that it lacks, a browser plays the sound and reports no error.
    listen(video, {
      error: giveUp,
      loadedmetadata: () => video.videoWidth || giveUp(),
      ended,
      play: this.onMove,
      pause: this.onMove,
      click: () => this.play(!this.isPlaying),
    });
    this.#playhead = new Playhead(video, seconds, this.onMove);
    this.holder.replaceChildren(video);
  }
}
