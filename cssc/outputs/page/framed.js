// A whole picture or clip with the place that matters drawn on it. The report and the review page share this.
function framed(media, box) {
  if (!media || !box) return media;
  const [holder, drawing, outline] = [document.createElement("span"), ...["svg", "rect"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag))];
  const [x, y, across, down] = box.split(",").map(Number);
  // With the picture's own proportions, the drawing is fitted into the holder just as the picture is.
  const draw = () => {
    const [width, height] = [media.naturalWidth ?? media.videoWidth, media.naturalHeight ?? media.videoHeight];
    drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    for (const [name, value] of Object.entries({ x: x * width, y: y * height, width: across * width, height: down * height })) outline.setAttribute(name, value);
  };
  for (const kind of ["load", "loadedmetadata"]) media.addEventListener(kind, draw);
  drawing.append(outline);
  holder.className = "framed";
  holder.append(media, drawing);
  return holder;
}
