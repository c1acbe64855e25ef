// The course of one ship in one world. It is fixed when the ship is chosen, and then says exactly
// which cells the ship would have in any frame. So no other ship can be taken for it.
//
// The course is a straight line on the plane, which the world's joins carry back inside its edges.
// Its sums are in BigInts, since a ship may go round a small world 10^17 times.

class Track {
  #replay;
  #corner;
  #start;

  // `ship` is one of those that ships.py found. In the frame, it has that phase, moved by `corner`.
  constructor(replay, world, ship, { frame, phase, corner }) {
    this.#replay = replay;
    this.world = world;
    this.ship = ship;
    this.#corner = corner.map(BigInt);
    this.#start = this.#clock(frame) - BigInt(phase);
  }

  // That of the ship which has a certain live cell, in the first world that has one, if any does.
  static through([x, y], scene, replay) {
    for (const [world, { cells }] of scene.worlds.entries()) {
      if (!isAlive(cells, [x, y])) continue;
      for (const ship of replay.worlds[world].ships) {
        for (const [phase, own] of ship.phases.entries()) {
          for (const [across, down] of pointsOf(own)) {
            const place = { frame: scene.frame, phase, corner: [x - across, y - down] };
            const track = new Track(replay, world, ship, place);
            if (track.find(scene)) return track;
          }
        }
      }
    }
    return null;
  }

  // The ship's cells and its middle, or null unless they are all alive and touch no other cell.
  find(scene) {
    const alive = scene.worlds[this.world]?.cells ?? NO_CELLS;
    const { phases, move } = this.ship;
    const [periods, phase] = divided(this.#clock(scene.frame) - this.#start, BigInt(phases.length));
    const corner = this.#corner.map((place, axis) => place + periods * BigInt(move[axis]));
    const inWorld = (point) => {
      const onPlane = point.map((place, axis) => corner[axis] + BigInt(place));
      return carriedInside(onPlane, this.#replay.worlds[this.world].surface).map(Number);
    };

    const own = phases[Number(phase)];
    const points = pointsOf(own);
    if (!points.every((point) => isAlive(alive, inWorld(point)))) return null;
    const halo = points.flatMap(neighboursOf).filter((point) => !isAlive(own, point));
    if (halo.some((point) => isAlive(alive, inWorld(point)))) return null;
    const middle = inWorld(centreOf(boundsOf(own)).map(Math.floor));
    return { cells: points.map(inWorld), middle };
  }

  // The steps that the world has taken since the page's first generation. Some edits take none.
  #clock(frame) {
    const generations = BigInt(frame) * BigInt(this.#replay.step);
    const { steplessEdits } = this.#replay.worlds[this.world];
    const passed = steplessEdits.filter((edit) => BigInt(edit) <= generations);
    return generations - BigInt(passed.length);
  }
}

// The cell that a place stands for. `Surface.inside` in the engine says this of the places that
// touch an edge, and here the same joins are crossed any number of times. A place past a dead edge
// stays where it is, and nothing lives there.
function carriedInside([x, y], { edges, size, shift, isSideways }) {
  if (edges === "open" || edges === "dead") return [x, y];
  if (isSideways) {
    return carriedInside([y, x], { edges, size: [size[1], size[0]], shift }).reverse();
  }
  const [width, height] = size.map(BigInt);
  const [[across, column], [down, row]] = [divided(x, width), divided(y, height)];
  const [isOddAcross, isOddDown] = [across & 1n, down & 1n];
  const [mirroredColumn, mirroredRow] = [width - 1n - column, height - 1n - row];
  const wrapped = (place) => divided(place, width)[1];
  switch (edges) {
    case "cylinder":
      return [column, y];
    case "wrap":
      return [wrapped(column + BigInt(shift) * down), row];
    case "klein":
      return [isOddDown ? wrapped(mirroredColumn - BigInt(shift)) : column, row];
    case "cross":
      return [isOddDown ? mirroredColumn : column, isOddAcross ? mirroredRow : row];
    case "sphere":
      if (isOddAcross) return isOddDown ? [mirroredColumn, mirroredRow] : [row, mirroredColumn];
      return isOddDown ? [mirroredRow, column] : [column, row];
  }
}

// The quotient, rounded down, and the remainder, which is never negative.
function divided(number, by) {
  const remainder = ((number % by) + by) % by;
  return [(number - remainder) / by, remainder];
}

function neighboursOf([x, y]) {
  return [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((across) => [x + across, y + down]));
}
