// Which part of the plane the canvas shows, and the gestures that change that.
// Lengths are in the screen's own pixels.

// Zooming stops at so many CSS pixels to a cell, and fitting at half of that.
const LARGEST_CELL = 64;
// A region that is fitted fills this much of the canvas, which leaves a margin.
const FILLED_SHARE = 0.94;

const clamp = (number, least, most) => Math.min(Math.max(number, least), most);

class View {
  // The cell at the centre, and the pixels to a cell.
  x = 0;
  y = 0;
  scale = 1;
  // The region that is kept in view as the canvas changes size, until a pan or a zoom.
  fitted;
  #canvas;
  #regions;
  #changed;

  // The view opens on the first of the regions, and can zoom out a little past the largest.
  constructor(canvas, regions, changed) {
    this.#canvas = canvas;
    this.#regions = regions;
    this.#changed = changed;
    this.fitted = regions[0];
    const observer = new ResizeObserver(() => this.#resize());
    observer.observe(canvas);
    addEventListener("resize", () => this.#resize()); // The density of pixels may change alone.
  }

  // Where the cell 0,0 is on the canvas.
  get origin() {
    const { width, height } = this.#canvas;
    return [width / 2 - this.x * this.scale, height / 2 - this.y * this.scale];
  }

  get region() {
    const { width, height } = this.#canvas;
    return [...this.cellAt(0, 0), width / this.scale, height / this.scale];
  }

  cellAt(across, down) {
    const [left, top] = this.origin;
    return [(across - left) / this.scale, (down - top) / this.scale];
  }

  fit(region) {
    const [x, y, width, height] = region;
    this.fitted = region;
    this.x = x + width / 2;
    this.y = y + height / 2;
    this.scale = this.scaleToFit(region);
    this.#changed();
  }

  centreOn(x, y) {
    this.pan((this.x - x - 0.5) * this.scale, (this.y - y - 0.5) * this.scale);
  }

  pan(across, down) {
    this.x -= across / this.scale;
    this.y -= down / this.scale;
    this.fitted = null;
    this.#changed();
  }

  // The cell at the given pixel stays where it is.
  zoom(factor, across = this.#canvas.width / 2, down = this.#canvas.height / 2) {
    const [x, y] = this.cellAt(across, down);
    const least = Math.min(...this.#regions.map((region) => this.scaleToFit(region))) / 4;
    this.scale = clamp(this.scale * factor, least, LARGEST_CELL * devicePixelRatio);
    const [left, top] = this.origin;
    this.pan(across - left - x * this.scale, down - top - y * this.scale);
  }

  scaleToFit([, , width, height]) {
    const room = Math.min(this.#canvas.width / width, this.#canvas.height / height);
    const scale = Math.min(room * FILLED_SHARE, (LARGEST_CELL / 2) * devicePixelRatio);
    return scale < 2 ? scale : Math.floor(scale); // Whole pixels make all cells the same size.
  }

  #resize() {
    const { width, height } = this.#canvas.getBoundingClientRect();
    this.#canvas.width = Math.max(Math.round(width * devicePixelRatio), 1);
    this.#canvas.height = Math.max(Math.round(height * devicePixelRatio), 1);
    if (this.fitted) this.fit(this.fitted);
    else this.#changed();
  }
}

// Dragging, pinching and scrolling on the board, by mouse or by touch.
// `point` is told which cell the mouse is over, or null.
function followGestures(canvas, view, point) {
  const pressed = new Map();
  const pixelOf = (event) => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];

  // The middle of the fingers, and how far apart they are.
  function fingers() {
    const [first, second] = pressed.values();
    const [x1, y1] = first;
    const [x2, y2] = second ?? first;
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, spread: Math.hypot(x2 - x1, y2 - y1) };
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
  };

  canvas.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) {
      const before = fingers();
      pressed.set(event.pointerId, pixelOf(event));
      const { x, y, spread } = fingers();
      view.pan(x - before.x, y - before.y);
      if (spread && before.spread) view.zoom(spread / before.spread, x, y);
    }
    if (event.pointerType === "mouse") point(view.cellAt(...pixelOf(event)).map(Math.floor));
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  canvas.onpointerleave = () => point(null);
  canvas.ondblclick = (event) => view.zoom(2, ...pixelOf(event));

  canvas.onwheel = (event) => {
    // A notebook has to scroll past the page, until the page is clicked.
    if (parent !== window && !document.hasFocus()) return;
    event.preventDefault();
    // A trackpad reports a pinch as a slow wheel with Ctrl held.
    const perDoubling = event.ctrlKey ? 80 : 300;
    view.zoom(2 ** clamp(-event.deltaY / perDoubling, -1, 1), ...pixelOf(event));
  };
}
