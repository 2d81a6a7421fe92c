// The open sample's image: its zoom, and the boxes on it.

const Picture = (() => {
  const [frame, picture] = [byId("frame"), byId("picture")];
  const STEP = 1.5;
  const MOST_SCALE = 8;
  /** The height on the screen, in pixels, at which a box's print can be read. */
  const LEGIBLE = 20;
  let size = null;
  let zoomedByReader = false;

  const scale = () => picture.offsetWidth / size[0];

  function show(detail) {
    size = detail?.image ? detail.size : null;
    frame.hidden = byId("zoom").hidden = !size;
    picture.replaceChildren(...(size ? [element("img", { src: detail.image, alt: "", width: size[0], height: size[1], draggable: false })] : []));
    if (size) picture.style.cssText = `--width: ${size[0]}px; --aspect: ${size[0] / size[1]}`;
    fit();
  }

  function fit() {
    zoomedByReader = false;
    picture.style.removeProperty("--zoomed");
    frame.scrollTo(0, 0);
  }

  /** The point of the image, in its own pixels, that is at this point of the window. */
  function pointAt(x, y) {
    const { left, top } = picture.getBoundingClientRect();
    return [(x - left) / scale(), (y - top) / scale()];
  }

  function centre([x, y], wanted) {
    if (wanted !== scale()) picture.style.setProperty("--zoomed", `${size[0] * Math.min(wanted, MOST_SCALE)}px`);
    frame.scrollTo(picture.offsetLeft + x * scale() - frame.clientWidth / 2, picture.offsetTop + y * scale() - frame.clientHeight / 2);
  }

  function zoom(steps, point) {
    if (!size) return;
    const { left, top, width, height } = frame.getBoundingClientRect();
    const whole = Math.min(width / size[0], height / size[1], scale());
    zoomedByReader = true;
    centre(point ?? pointAt(left + width / 2, top + height / 2), Math.max(whole, scale() * STEP ** steps));
  }

  /** Brings a box to the middle. `print` is the height of the page's usual box. */
  function reveal([left, top, right, bottom], print) {
    const legible = Math.min(LEGIBLE / print, frame.clientWidth / (right - left + print));
    centre([(left + right) / 2, (top + bottom) / 2], zoomedByReader ? scale() : Math.max(scale(), legible));
  }

  function outline([left, top, right, bottom], attributes) {
    const made = element("i", attributes);
    const [across, down] = size.map((length) => (pixels) => `${(100 * pixels) / length}%`);
    Object.assign(made.style, { left: across(left), top: down(top), width: across(right - left), height: down(bottom - top) });
    return made;
  }

  /** Puts these outlines, and the exhibits' regions, in place of those that were there. */
  function draw(outlines, regions) {
    const layer = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    layer.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    layer.append(...regions.map(Exhibits.outline));
    picture.replaceChildren(picture.firstChild, layer, ...outlines);
  }

  // A mouse drags the image, or zooms in where it clicks. Fingers scroll it as they do anything.
  let dragged = 0;
  frame.addEventListener("pointerdown", () => (dragged = 0));
  picture.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons !== 1 || pointerType !== "mouse") return;
    dragged += Math.abs(movementX) + Math.abs(movementY);
    frame.scrollBy(-movementX, -movementY);
  });
  picture.addEventListener("click", (event) => {
    if (dragged > 4) event.stopPropagation();
    else if (!event.target.matches("i")) zoom(1, pointAt(event.clientX, event.clientY));
  }, true);
  return { show, fit, zoom, reveal, outline, draw };
})();
