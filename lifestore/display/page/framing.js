// Keeping what lives in view: fitting it, following it, and zooming in on it.

// A view that follows zooms in again once it could be so many times nearer.
const ZOOM_IN_FACTOR = 3;

class Framing {
  #view;
  #replay;
  #isFollowing;
  #cells = [NO_CELLS, NO_CELLS];
  // The region of what lives. Of a settled world it is the ash, without the ships that fly away.
  #living = null;

  constructor(view, replay) {
    this.#view = view;
    this.#replay = replay;
    this.#isFollowing = replay.follows;
  }

  // A pan or a zoom clears `view.fitted`, and so ends following.
  get isFollowing() {
    return this.#isFollowing && this.#view.fitted !== null;
  }

  // Whether `fit` will show the whole, since what lives is fitted already.
  get fitsWholeNext() {
    return !this.#living || isSame(this.#living, this.#view.fitted);
  }

  get cellsOutOfView() {
    const { region } = this.#view;
    let count = 0;
    forEachCell(...this.#cells, (x, y) => (count += !touches(region, x, y)));
    return count;
  }

  // Takes the live cells of a frame, in two lists, before it is drawn.
  show(cells) {
    this.#cells = cells;
    this.#living = boundsOf(...cells, this.#replay.ash) ?? boundsOf(...cells);
    const [view, living] = [this.#view, this.#living];
    if (!living || !this.isFollowing) return;
    const isSmall = view.scaleToFit(living) > ZOOM_IN_FACTOR * view.scale;
    if (isSmall || !holds(view.region, living)) view.fit(living);
  }

  fit() {
    const region = this.fitsWholeNext ? this.#whole : this.#living;
    this.#isFollowing = this.isFollowing && isSame(region, this.#living);
    this.#view.fit(region);
  }

  toggleFollowing() {
    this.#isFollowing = !this.isFollowing;
    if (this.#isFollowing) this.#view.fit(this.#living ?? this.#whole);
  }

  // If nothing lives in the middle, it goes to the nearest cell that does.
  zoomIn() {
    const view = this.#view;
    view.zoom(2);
    const cell = nearestTo(view.x, view.y, ...this.#cells);
    if (cell && !holds(view.region, [...cell, 1, 1])) view.centreOn(...cell);
  }

  get #whole() {
    return this.#replay.border ?? boundsOf(...this.#cells) ?? this.#replay.home;
  }
}

// A region is [x, y, width, height].
function isSame(region, other) {
  return String(region) === String(other);
}

function holds([left, top, width, height], [x, y, across, down]) {
  return left <= x && x + across <= left + width && top <= y && y + down <= top + height;
}

// Whether any of a cell is in a region, whose edges need not be whole numbers.
function touches(region, x, y) {
  const across = x - region[0];
  const down = y - region[1];
  return -1 < across && across < region[2] && -1 < down && down < region[3];
}

// The region that holds two lists of cells, or null if there are none. Given `within`, only the
// cells in that region count.
function boundsOf(first, second, within = null) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  forEachCell(first, second, (x, y) => {
    if (within && !touches(within, x, y)) return;
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = y; // The cells come in reading order.
  });
  return left <= right ? [left, top, right - left + 1, bottom - top + 1] : null;
}

function nearestTo(pointX, pointY, first, second) {
  let [nearest, least] = [null, Infinity];
  forEachCell(first, second, (x, y) => {
    const distance = (x + 0.5 - pointX) ** 2 + (y + 0.5 - pointY) ** 2;
    if (distance < least) [nearest, least] = [[x, y], distance];
  });
  return nearest;
}
