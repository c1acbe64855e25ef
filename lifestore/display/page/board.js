// Drawing cells on the canvas.

// From so many pixels to a cell, there are lines between cells.
const SMALLEST_RULED_CELL = 7;
// So few cells would be lost from sight when zoomed far out, so they are drawn as larger dots.
const FEW_CELLS = 10_000;
// The opacity, out of 255, of a pixel that stands for many cells of which one lives.
const FAINTEST = 70;
// A region that reaches past every cell.
const WHOLE_PLANE = [-1e14, -1e14, 2e14, 2e14];

class Board {
  #canvas;
  #context;
  #border;
  #isSparse;
  #image;

  constructor(canvas, border, peak) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
    this.#border = border;
    this.#isSparse = peak <= FEW_CELLS;
  }

  // Cells only in `earlier` look dead, and those only in `later` look born.
  draw(view, earlier, later) {
    const isRuled = view.scale >= SMALLEST_RULED_CELL * devicePixelRatio;
    const gap = isRuled ? Math.round(devicePixelRatio) : 0;
    this.#drawCells(view, earlier, later, gap);
    this.#drawPaper(view, gap);
  }

  // Straight into pixels, which is many times quicker than a rectangle for each cell.
  #drawCells(view, earlier, later, gap) {
    const { width, height } = this.#canvas;
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
    }
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    const [died, alive, born] = ["died", "alive", "born"].map(themeColour).map(asPixel);
    const { scale, origin: [originX, originY] } = view;
    const areDots = this.#isSparse && scale < devicePixelRatio / 2;
    const smallest = areDots ? Math.round(2 * devicePixelRatio) : 1;
    // Where cells share a pixel, each adds to its opacity.
    const weight = areDots ? 255 : Math.ceil(255 * scale * scale);

    forEachCell(earlier, later, (x, y, side) => {
      const left = Math.round(originX + x * scale);
      const top = Math.round(originY + y * scale);
      const right = Math.max(Math.round(originX + (x + 1) * scale) - gap, left + smallest);
      const bottom = Math.max(Math.round(originY + (y + 1) * scale) - gap, top + smallest);
      if (right <= 0 || left >= width) return;
      const ink = side < 0 ? died : side > 0 ? born : alive;
      for (let row = Math.max(top, 0); row < Math.min(bottom, height); row++) {
        const end = row * width + Math.min(right, width);
        for (let at = row * width + Math.max(left, 0); at < end; at++) {
          // A pixel's top byte is its opacity, and the other three are its colour.
          const opacitySoFar = (pixels[at] >>> 24) || FAINTEST;
          const opacity = Math.min(opacitySoFar + weight, 255);
          // A cell that differs is not painted over by one that does not.
          const shown = side === 0 && pixels[at] ? pixels[at] & 0xffffff : ink;
          pixels[at] = (opacity << 24) | shown;
        }
      }
    });
    this.#context.putImageData(this.#image, 0, 0);
  }

  // The lines between cells, the paper, and its border. Each goes behind all that is drawn so far.
  #drawPaper(view, gap) {
    const context = this.#context;
    const { width, height } = this.#canvas;
    const { scale, origin: [originX, originY] } = view;
    const edge = Math.round(devicePixelRatio);
    const across = (x) => clamp(Math.round(originX + x * scale), -edge, width + edge);
    const down = (y) => clamp(Math.round(originY + y * scale), -edge, height + edge);
    const [x, y, columns, rows] = this.#border ?? WHOLE_PLANE;
    const [left, top, right, bottom] = [across(x), down(y), across(x + columns), down(y + rows)];

    context.globalCompositeOperation = "destination-over";
    if (gap) {
      const [firstX, firstY] = view.cellAt(left + scale / 2, top + scale / 2).map(Math.round);
      context.fillStyle = themeColour("ruling");
      for (let line = firstX - 1; across(line) < right; line++) {
        context.fillRect(across(Math.max(line, x + 1)) - gap, top, gap, bottom - top);
      }
      for (let line = firstY - 1; down(line) < bottom; line++) {
        context.fillRect(left, down(Math.max(line, y + 1)) - gap, right - left, gap);
      }
    }
    context.fillStyle = themeColour("paper");
    context.fillRect(left, top, right - left, bottom - top);
    context.fillStyle = themeColour("line");
    context.fillRect(left - edge, top - edge, right - left + 2 * edge, bottom - top + 2 * edge);
  }
}

// "#rrggbb" as the low three bytes of a pixel, in which red comes first.
function asPixel(colour) {
  return parseInt(colour.match(/\w\w/g).reverse().join(""), 16);
}
