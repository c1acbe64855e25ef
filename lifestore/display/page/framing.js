// What the view is following. Every move of the view goes through here.
//
// Its subject is one of these:
//   "home"        What the page opens on: all of a small world, or else the main part.
//   "everything"  All live cells.
//   "ship"        One ship, at whatever zoom the viewer has chosen. Where the ship is missing,
//                 the view waits for it.
//   "place"       One pose, such as that which shows the cells of a mark.
//   null          Nothing, since the viewer has moved the view by hand.

// How much of the canvas is filled. The main part gets room to grow, and to show what leaves it.
const TIGHT_FIT = 0.94;
const LOOSE_FIT = 0.75;
// The view zooms in again once its subject has become so many times smaller.
const SHRUNK = 2;
// A glide may trail so much of the view behind its aim, but only so many cells behind a ship.
const SLACK_SHARE = 0.3;
const SHIP_SLACK = 1.5;
// In CSS pixels: the least size of a marked cell, and the room for rings and chips around them.
const SMALLEST_MARKED_CELL = 6;
const MARK_MARGIN = 44;

class Framing {
  subject = "home";
  #view;
  #replay;
  #changed;
  #scene;
  #track;
  #sighting;
  #place;
  // The region that the view is aimed at. It holds the subject, and is steadier than that is.
  #held = null;

  constructor(view, replay, changed) {
    this.#view = view;
    this.#replay = replay;
    this.#changed = changed;
  }

  // The track that is followed, with the cells that its ship has in this frame, or else null.
  get followed() {
    if (this.subject !== "ship") return null;
    return { track: this.#track, cells: this.#sighting?.cells ?? [] };
  }

  // Takes each frame before it is drawn.
  show(scene) {
    this.#scene = scene;
    this.#sighting = this.subject === "ship" ? this.#track.find(scene) : null;
    const region = this.#regionOfSubject();
    if (region) this.#held = steadied(this.#held, region);
  }

  // Moves the view a share of the way to its subject, and says whether it is there.
  glide(share, isPlaying) {
    const [view, aim] = [this.#view, this.#aim()];
    if (!aim) return true;
    const shorterSide = Math.min(...view.size) / Math.min(view.scale, aim.scale);
    const slack = this.subject === "ship" && isPlaying ? SHIP_SLACK : SLACK_SHARE * shorterSide;
    return view.approach(aim, share, slack);
  }

  // A ship comes with its track.
  follow(subject, track = null) {
    this.subject = subject;
    this.#track = track;
    this.#held = null;
    if (this.#scene) this.show(this.#scene);
    this.#changed();
  }

  // Brings a region into view, below a note that reaches so many CSS pixels down.
  reveal(region, noteBottom) {
    const view = this.#view;
    const top = noteBottom * devicePixelRatio;
    const heightLeft = Math.max(view.size[1] - top, 1);
    const margin = Math.min(MARK_MARGIN * devicePixelRatio, heightLeft / 3);
    const pose = this.#aim() ?? view;
    const [x, y, width, height] = view.regionAt(pose);
    const belowNote = [x, y + top / pose.scale, width, height - top / pose.scale];
    if (holds(belowNote, grown(region, margin / pose.scale))) return;

    const place = view.fitting(region, 1, [view.size[0] - 2 * margin, heightLeft - 2 * margin]);
    const wanted = Math.max(pose.scale, SMALLEST_MARKED_CELL * devicePixelRatio);
    const scale = Math.min(place.scale, wanted);
    this.#place = { x: place.x, y: place.y - top / 2 / scale, scale };
    this.follow("place");
  }

  pan(across, down) {
    this.#view.pan(across, down);
    this.follow(null);
  }

  // A ship that is followed stays in the centre. Otherwise the cell at a pixel stays put.
  zoom(factor, pixel) {
    if (this.subject === "ship") {
      this.#view.zoom(factor);
      this.#changed();
    } else {
      this.#view.zoom(factor, pixel);
      this.follow(null);
    }
  }

  // If nothing lives in the middle, it goes to the nearest cell that does.
  zoomIn() {
    const view = this.#view;
    this.zoom(2);
    const cell = nearestCell(this.#scene.cells, [view.x, view.y]);
    if (this.subject === null && cell && !holds(view.region, cell)) {
      [view.x, view.y] = centreOf(cell);
    }
  }

  #regionOfSubject() {
    const { showsWhole, border } = this.#replay;
    if (this.subject === "home") return showsWhole ? border : this.#scene.mainPart;
    if (this.subject === "everything") return this.#scene.bounds;
    return this.#sighting && [...this.#sighting.middle, 1, 1];
  }

  #aim() {
    const view = this.#view;
    if (this.subject === null) return null;
    if (this.subject === "place") return this.#place;
    if (this.subject === "ship") {
      return this.#held && { ...view.fitting(this.#held, 1), scale: view.scale };
    }
    const isWhole = this.subject === "home" && this.#replay.showsWhole;
    return view.fitting(this.#held ?? this.#replay.bounds, isWhole ? TIGHT_FIT : LOOSE_FIT);
  }
}

// The region `held`, grown and then pushed no more than it takes to hold another. So it comes to
// rest around an oscillator, and travels with a ship.
function steadied(held, region) {
  const [x, y, width, height] = region;
  if (!held || SHRUNK * Math.max(width, height) < Math.max(held[2], held[3])) return region;
  const [across, down] = [Math.max(held[2], width), Math.max(held[3], height)];
  const left = clamp(held[0], x + width - across, x);
  const top = clamp(held[1], y + height - down, y);
  return [left, top, across, down];
}
