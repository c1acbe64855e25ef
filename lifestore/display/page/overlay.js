// What is drawn over the cells: rings around those of a mark or of the followed ship, and signs for
// far ships.
// The lengths here are in CSS pixels.

const RING_GAP = 5;
const RING_WIDTH = 2;
// With smaller cells than this a ship is a speck, so it gets a ring.
const SMALLEST_CLEAR_CELL = 3;
const ARROW_RADIUS = 11;
const ARROW_INSET = 16;
// A finger may miss a cell, or the middle of an arrow, by so much.
const FINGER_REACH = 22;
// Ships that lie in nearly one direction share an arrow, so that there are at most so many.
const MOST_ARROWS = 16;

class Overlay {
  #canvas;
  #context;
  #view;
  // Each has its pixel, and the ship that it points to.
  #arrows = [];

  constructor(canvas, view) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
    this.#view = view;
  }

  draw(scene, markedPlaces, followedCells) {
    const view = this.#view;
    [this.#canvas.width, this.#canvas.height] = view.size; // This also clears it.
    const areSpecks = view.scale < SMALLEST_CLEAR_CELL * devicePixelRatio;
    // Splitting a frame into objects takes time, so it is left undone if all is plain to see.
    const isPlain = !scene.bounds || (!areSpecks && holds(view.region, scene.bounds));
    const far = isPlain ? [] : scene.farShips;
    if (areSpecks) this.#ring(far.map(({ region }) => region), "accent");
    this.#ring(followedCells.map((cell) => [...cell, 1, 1]), "followed");
    this.#ring(markedPlaces, "ring");
    this.#arrows = this.#arrowsTo(far.filter(({ region }) => !overlaps(view.region, region)));
    for (const arrow of this.#arrows) this.#drawArrow(arrow);
  }

  // The ship whose arrow is at a pixel, if there is one.
  shipPointedToAt([x, y]) {
    const distance = ({ pixel }) => Math.hypot(pixel[0] - x, pixel[1] - y);
    return this.#arrows.find((arrow) => distance(arrow) < FINGER_REACH * devicePixelRatio)?.ship;
  }

  // The shapes are filled and then hollowed out, so that rings which overlap make one outline.
  #ring(regions, colour) {
    const [context, view] = [this.#context, this.#view];
    const [gap, width] = [RING_GAP, RING_WIDTH].map((length) => length * devicePixelRatio);
    const nearView = grown(view.region, (gap + width) / view.scale);
    const boxes = regions
      .filter((region) => overlaps(nearView, region))
      .map(([x, y, across, down]) => [
        ...view.pixelOf([x, y]),
        across * view.scale,
        down * view.scale,
      ]);
    context.fillStyle = themeColour(colour);
    for (const [operation, margin] of [["source-over", gap + width], ["destination-out", gap]]) {
      context.globalCompositeOperation = operation;
      for (const box of boxes) {
        context.beginPath();
        context.roundRect(...grown(box, margin), margin);
        context.fill();
      }
    }
    context.globalCompositeOperation = "source-over";
  }

  // Of ships that share an arrow, it points to the farthest, since that one changes least.
  #arrowsTo(ships) {
    const view = this.#view;
    const farthest = new Map();
    for (const ship of ships) {
      const [x, y] = centreOf(ship.region);
      const [across, down] = [x - view.x, y - view.y];
      const [distance, angle] = [Math.hypot(across, down), Math.atan2(down, across)];
      const sector = Math.round((angle / (2 * Math.PI) + 1) * MOST_ARROWS) % MOST_ARROWS;
      const soFar = farthest.get(sector)?.distance ?? 0;
      if (distance > soFar) farthest.set(sector, { ship, distance, angle });
    }
    return [...farthest.values()].map((arrow) => ({ ...arrow, pixel: this.#edgeAt(arrow.angle) }));
  }

  // The pixel just inside the edge of the canvas, in a direction from its middle.
  #edgeAt(angle) {
    const [x, y] = this.#view.size.map((side) => side / 2);
    const [across, down] = [Math.cos(angle), Math.sin(angle)];
    const inset = ARROW_INSET * devicePixelRatio;
    const length = Math.min((x - inset) / Math.abs(across), (y - inset) / Math.abs(down));
    return [x + length * across, y + length * down];
  }

  #drawArrow({ pixel, angle }) {
    const context = this.#context;
    context.translate(...pixel);
    context.rotate(angle);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.beginPath();
    context.arc(0, 0, ARROW_RADIUS, 0, 2 * Math.PI);
    context.fillStyle = themeColour("accent");
    context.fill();
    context.strokeStyle = themeColour("panel");
    context.lineWidth = RING_WIDTH;
    context.stroke(new Path2D("M-6 0H5M0 -5L5 0L0 5"));
    context.resetTransform();
  }
}
