// Which part of the plane the canvas shows. Lengths on the canvas are in the screen's own pixels.
// A pose is { x, y, scale }: the point at the centre, and the pixels to a cell.

// Zooming stops at so many CSS pixels to a cell, and fitting at half of that.
const LARGEST_CELL = 64;

class View {
  x = 0;
  y = 0;
  scale = 1;
  #canvas;
  #bounds;

  // It can zoom out a little past `bounds`.
  constructor(canvas, bounds) {
    this.#canvas = canvas;
    this.#bounds = bounds;
  }

  get size() {
    return [this.#canvas.width, this.#canvas.height];
  }

  // Where the cell 0,0 is on the canvas.
  get origin() {
    return this.pixelOf([0, 0]);
  }

  get region() {
    return this.regionAt(this);
  }

  regionAt({ x, y, scale }) {
    const [width, height] = this.size.map((side) => side / scale);
    return [x - width / 2, y - height / 2, width, height];
  }

  pixelOf([x, y]) {
    const [width, height] = this.size;
    return [width / 2 + (x - this.x) * this.scale, height / 2 + (y - this.y) * this.scale];
  }

  cellAt(across, down) {
    const [left, top] = this.region;
    return [left + across / this.scale, top + down / this.scale];
  }

  // The pose in which a region fills a share of the canvas, or of some smaller room.
  fitting(region, share, [width, height] = this.size) {
    const [x, y] = centreOf(region);
    const room = Math.min(width / region[2], height / region[3]);
    const scale = Math.min(room * share, (LARGEST_CELL / 2) * devicePixelRatio);
    // Whole pixels make all cells the same size.
    return { x, y, scale: scale < 2 ? scale : Math.floor(scale) };
  }

  // Goes a share of the way to a pose, and says whether it is there. Afterwards its centre is at
  // most `slack` cells from the pose's.
  approach({ x, y, scale }, share, slack) {
    const left = 1 - share;
    this.x = x + clamp((this.x - x) * left, -slack, slack);
    this.y = y + clamp((this.y - y) * left, -slack, slack);
    // The width in cells changes as evenly as the centre, so each edge moves straight to its place.
    this.scale = 1 / (share / scale + left / this.scale);
    const pixelsOff = Math.hypot(this.x - x, this.y - y) * scale;
    const pixelsOffAtEdge = (Math.abs(this.scale / scale - 1) * Math.max(...this.size)) / 2;
    const isThere = pixelsOff + pixelsOffAtEdge < 1;
    if (isThere) Object.assign(this, { x, y, scale });
    return isThere;
  }

  pan(across, down) {
    this.x -= across / this.scale;
    this.y -= down / this.scale;
  }

  // The cell at the given pixel stays where it is.
  zoom(factor, [across, down] = this.size.map((side) => side / 2)) {
    const cell = this.cellAt(across, down);
    const least = this.fitting(this.#bounds, 1).scale / 5;
    this.scale = clamp(this.scale * factor, least, LARGEST_CELL * devicePixelRatio);
    const [x, y] = this.pixelOf(cell);
    this.pan(across - x, down - y);
  }

  // Gives the canvas one pixel for each of the screen's, and says whether that changed it.
  resize() {
    const { width, height } = this.#canvas.getBoundingClientRect();
    const size = [width, height].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
    if (String(size) === String(this.size)) return false;
    [this.#canvas.width, this.#canvas.height] = size;
    return true;
  }
}
