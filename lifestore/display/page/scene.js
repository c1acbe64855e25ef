// What is in one frame: its objects, which of them are ships, and which make up the main part.
// An object is { cells, region, ship }, where `ship` is one of those that ships.py found, if any.

// Cells that are at most so far apart belong to one object.
const REACH = 2;

// Each world is split into objects by itself, since two worlds' ships may lie over each other.
class WorldInScene {
  #ships;
  #isTooFull;
  #objects;

  constructor(cells, ships, mostCellsStudied) {
    this.cells = cells;
    this.#ships = ships;
    this.#isTooFull = cells.length / 2 > mostCellsStudied;
  }

  // A frame that is too full is one object.
  get objects() {
    const asOne = () => [{ cells: this.cells, region: boundsOf(this.cells) }];
    return (this.#objects ??= this.#isTooFull ? asOne() : objectsIn(this.cells, this.#ships));
  }
}

class Scene {
  #ash;
  #bounds;
  #mainPart;

  // `alive` has the live cells of each world that is shown.
  constructor(frame, alive, { worlds, ash, mostCellsStudied }) {
    this.frame = frame;
    this.worlds = alive.map(
      (cells, index) => new WorldInScene(cells, worlds[index].ships, mostCellsStudied),
    );
    this.cells = alive.reduce((ours, theirs) => merged(ours, theirs, () => true));
    this.#ash = ash;
  }

  get bounds() {
    return (this.#bounds ??= boundsOf(this.cells));
  }

  get objects() {
    return this.worlds.flatMap(({ objects }) => objects);
  }

  get ships() {
    return this.objects.filter(({ ship }) => ship);
  }

  // The region of everything but the ships that are flying away.
  get mainPart() {
    return (this.#mainPart ??= this.bounds && this.#findMainPart());
  }

  // The ships that have left the main part.
  get farShips() {
    return this.ships.filter(({ region }) => !overlaps(this.mainPart, region));
  }

  #findMainPart() {
    // Where a world is known to settle, its ash also tells of ships that have no known shape.
    const ashBounds = this.#ash && boundsOf(this.cells, this.#ash);
    const objects = this.objects.filter(({ region }) => !ashBounds || overlaps(this.#ash, region));
    if (!objects.some(({ ship }) => ship)) return ashBounds ?? this.bounds;

    // The core is whatever is no ship or, if all are ships, the largest.
    const largest = objects.reduce((a, b) => (b.cells.length > a.cells.length ? b : a));
    const others = objects.filter(({ ship }) => !ship);
    const core = others.length ? others : [largest];
    const [coreX, coreY] = centreOf(around(core.map(({ region }) => region)));
    const [coreDx, coreDy] = velocityOf(core[0].ship);
    const isLeaving = ({ region, ship }) => {
      const [x, y] = centreOf(region);
      const [dx, dy] = velocityOf(ship);
      return (x - coreX) * (dx - coreDx) + (y - coreY) * (dy - coreDy) > 0;
    };
    const staying = objects.filter((object) => !object.ship || !isLeaving(object));
    return around(staying.map(({ region }) => region));
  }
}

function velocityOf(ship) {
  return ship ? ship.move.map((distance) => distance / ship.phases.length) : [0, 0];
}

function objectsIn(cells, ships) {
  // A ship that is in pieces in some of its phases would seem to come and go.
  const inOnePiece = ships.filter(({ phases }) => phases.every((own) => !groupsOf(own)[1]));
  const shapeOf = (group) => String(group.map((number, index) => number - group[index % 2]));
  const shipOfShape = new Map(
    inOnePiece.flatMap((ship) => ship.phases.map((own) => [shapeOf(own), ship])),
  );
  const lengths = new Set(ships.flatMap(({ phases }) => phases.map(({ length }) => length)));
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
