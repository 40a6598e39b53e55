// A recording's timeline and its player. The report and the review page share this.
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bd25"];
const colour = (number) =>
  number < 0 ? "#8a8f96" : (PALETTE[number] ?? `hsl(${number * 137.5} 55% 50%)`);

function clock(seconds) {
  const tenths = Math.round(10 * seconds);
  const [hours, minutes, rest] = [
    Math.floor(tenths / 36000),
    Math.floor(tenths / 600) % 60,
    (tenths % 600) / 10,
  ];
  return `${hours ? `${hours}:${minutes < 10 ? "0" : ""}` : ""}${minutes}:${rest < 10 ? "0" : ""}${rest}`;
}

// Our times count from a file's first frame. A browser's count from its first timestamp, or from 0.
class Playhead {
  #wanted;
  origin = null;

  constructor(video, seconds, onMove) {
    [this.video, this.#wanted] = [video, seconds];
    const begin = (origin) => {
      this.origin = origin;
      this.#seek();
    };
    if (video.requestVideoFrameCallback)
      video.requestVideoFrameCallback((_, first) => begin(first.mediaTime));
    else video.addEventListener("loadeddata", () => begin(video.currentTime), { once: true });
    // Chromium seeks no further than the duration, which for such a file grows as it is read.
    video.addEventListener("durationchange", () => this.#seek());
    for (const kind of ["timeupdate", "seeking"])
      video.addEventListener(kind, () => onMove(this.seconds));
  }

  get seconds() {
    return this.#wanted ?? this.video.currentTime - this.origin;
  }

  set seconds(value) {
    this.#wanted = value;
    this.#seek();
  }

  #seek() {
    if (this.origin === null || this.#wanted === null) return;
    const time = this.origin + this.#wanted;
    if (time <= this.video.duration || !this.origin) this.#wanted = null;
    this.video.currentTime = Math.min(time, this.video.duration - 0.01);
  }
}
