// A whole picture or clip with the place that matters drawn on it. The report and the review page share this.
function framed(media, box) {
  if (!media || !box) return media;
  const [holder, drawing, outline] = [
    document.createElement("span"),
    ...["svg", "rect"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag)),
  ];
  const [x, y, across, down] = box.split(",").map(Number);
  // With the picture's own proportions, the drawing is fitted into the holder just as the picture is.
  const draw = () => {
    const [width, height] = [
      media.naturalWidth ?? media.videoWidth,
      media.naturalHeight ?? media.videoHeight,
    ];
    drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (const [name, value] of Object.entries({
      x: x * width,
      y: y * height,
      width: across * width,
      height: down * height,
    }))
      outline.setAttribute(name, value);
  };
  for (const kind of ["load", "loadedmetadata"]) media.addEventListener(kind, draw);
  drawing.append(outline);
  holder.className = "framed";
  holder.append(media, drawing);
  return holder;
}

const HEAT_SIDE = 400;

// The same, enlarged, under its heat map. That is a square of hexadecimal digits, one for each patch.
function heated(media, box, heat) {
  const holder = framed(media, box);
  if (holder === media || !heat) return holder;
  const [patches, canvas] = [document.createElement("canvas"), document.createElement("canvas")];
  const side = (patches.width = patches.height = Math.sqrt(heat.length));
  const colours = [...heat]
    .map((digit) => parseInt(digit, 16) / 15)
    .flatMap((level) => [255, 220 * (1 - level), 0, 190 * level]);
  patches.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(colours), side), 0, 0);
  const draw = () => {
    canvas.height = HEAT_SIDE;
    canvas.width =
      (HEAT_SIDE * (media.naturalWidth ?? media.videoWidth)) /
      (media.naturalHeight ?? media.videoHeight);
    canvas.getContext("2d").drawImage(patches, 0, 0, canvas.width, canvas.height);
  };
  for (const kind of ["load", "loadedmetadata"]) media.addEventListener(kind, draw);
  canvas.className = "heat";
  media.after(canvas);
  return holder;
}

// The viewer's checkbox shows the heat maps, by a rule in base.css.
addEventListener("keydown", (event) => {
  const choice = document.querySelector("dialog[open]:has(.heat) #heat");
  if (
    choice &&
    event.key.toLowerCase() === "h" &&
    !(event.repeat || event.altKey || event.ctrlKey || event.metaKey)
  )
    choice.click();
});
