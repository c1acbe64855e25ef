// What is in one frame: its objects, which of them are ships, and which make up the main part.
// An object is { cells, region, ship }, where `ship` is one of those that ships.py found, if any.

// Cells that are at most so far apart belong to one object.
const REACH = 2;
// Of a frame that is too full to split into objects, only so far around one cell is looked at.
const NEARBY = 100;

class Scene {
  #replay;
  #bounds;
  #objects;
  #mainPart;

  constructor(frame, cells, replay) {
    this.frame = frame;
    this.cells = cells;
    this.#replay = replay;
  }

  get bounds() {
    return (this.#bounds ??= boundsOf(this.cells));
  }

  // There are none in a frame that is too full.
  get objects() {
    const isTooFull = this.cells.length / 2 > this.#replay.mostCellsStudied;
    return (this.#objects ??= isTooFull ? [] : objectsIn(this.cells, this.#replay.ships));
  }

  get ships() {
    return this.objects.filter(({ ship }) => ship);
  }

  // The region of everything but the ships that are flying away.
  get mainPart() {
    return (this.#mainPart ??= this.#findMainPart());
  }

  // The ships that have left the main part.
  get farShips() {
    return this.ships.filter(({ region }) => !overlaps(this.mainPart, region));
  }

  objectNearest(point) {
    const cell = nearestCell(this.cells, point);
    if (!cell) return null;
    const objects = this.objects.length
      ? this.objects
      : objectsIn(cropped(this.cells, grown(cell, NEARBY)), this.#replay.ships);
    return objects.find(({ cells, region }) => holds(region, cell) && countIn(cells, cell));
  }

  #findMainPart() {
    // Where a world is known to settle, its ash also tells of ships that have no known shape.
    const { ash } = this.#replay;
    const ashBounds = ash && boundsOf(this.cells, ash);
    if (!this.objects.length) return ashBounds ?? this.bounds;
    const objects = this.objects.filter(({ region }) => !ashBounds || overlaps(ash, region));

    // The core is whatever is no ship or, if all are ships, the largest.
    const largest = objects.reduce((a, b) => (b.cells.length > a.cells.length ? b : a));
    const others = objects.filter(({ ship }) => !ship);
    const core = others.length ? others : [largest];
    const [coreX, coreY] = centreOf(around(core.map(({ region }) => region)));
    const [coreDx, coreDy] = core[0].ship?.velocity ?? [0, 0];
    const isLeaving = ({ region, ship }) => {
      const [x, y] = centreOf(region);
      const [dx, dy] = ship.velocity;
      return (x - coreX) * (dx - coreDx) + (y - coreY) * (dy - coreDy) > 0;
    };
    const staying = objects.filter((object) => !object.ship || !isLeaving(object));
    return around(staying.map(({ region }) => region));
  }
}

function objectsIn(cells, ships) {
  const shipOfShape = new Map(
    ships.flatMap((ship) => ship.shapes.map((shape) => [String(shape), ship])),
  );
  const lengths = new Set(ships.flatMap(({ shapes }) => shapes.map(({ length }) => length)));
  const shapeOf = (group) => String(group.map((number, index) => number - group[index % 2]));
  return groupsOf(cells).map((group) => ({
    cells: group,
    region: boundsOf(group),
    // Few objects have as many cells as a ship, and only those are worth looking up.
    ship: lengths.has(group.length) ? shipOfShape.get(shapeOf(group)) : undefined,
  }));
}

// The cells, split into lists of those that are linked by being within reach. This is union-find.
function groupsOf(cells) {
  const count = cells.length / 2;
  const [x, y] = [(cell) => cells[2 * cell], (cell) => cells[2 * cell + 1]];
  const parents = new Int32Array(count).map((_, cell) => cell);
  function rootOf(cell) {
    while (parents[cell] !== cell) cell = parents[cell] = parents[parents[cell]];
    return cell;
  }

  // Each cell is joined to those in its own row, then to those one row up, and so on.
  for (let up = 0; up <= REACH; up++) {
    // The cells are in reading order, so the first one within reach only ever moves on.
    for (let cell = 0, first = 0; cell < count; cell++) {
      const row = y(cell) - up;
      while (y(first) < row || (y(first) === row && x(first) < x(cell) - REACH)) first++;
      for (let other = first; y(other) === row && x(other) <= x(cell) + REACH; other++) {
        parents[rootOf(other)] = rootOf(cell);
      }
    }
  }

  const groups = new Map();
  for (let cell = 0; cell < count; cell++) {
    const root = rootOf(cell);
    if (!groups.has(root)) groups.set(root, []);
    groups.get(root).push(x(cell), y(cell));
  }
  return [...groups.values()];
}
