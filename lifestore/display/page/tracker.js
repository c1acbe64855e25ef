// Finding one object again in each frame.

// A ship's centre wobbles as it flies, but stays within so many cells of a straight line.
const WOBBLE = 2;

class Tracker {
  object = null;
  #point;
  #torus;
  // The frame and the object when it was last seen to be a ship.
  #sighting = null;

  // It takes up the object that is nearest to a point.
  constructor(point, torus) {
    this.#point = point;
    this.#torus = torus;
  }

  // The object's region, or null if nothing lives.
  find(scene) {
    // A ship is sought on its course, since after a skip another may be nearer to where it was.
    const course = this.#sighting && this.#placeOnCourse(scene.frame);
    const candidate = course && scene.objectNearest(course);
    const isOnCourse =
      candidate &&
      candidate.ship === this.#sighting.object.ship &&
      holds(grown([...course, 0, 0], WOBBLE), [...centreOf(candidate.region), 0, 0]);
    // A ship that has just gone has become whatever is nearest to its course.
    this.object = isOnCourse || this.object?.ship ? candidate : scene.objectNearest(this.#point);
    if (!this.object) return null;
    if (this.object.ship) this.#sighting = { frame: scene.frame, object: this.object };
    this.#point = centreOf(this.object.region);
    return this.object.region;
  }

  #placeOnCourse(frame) {
    const { region, ship } = this.#sighting.object;
    return centreOf(region).map((start, axis) => {
      const place = start + ship.velocity[axis] * (frame - this.#sighting.frame);
      const side = this.#torus?.[axis];
      return side ? place - side * Math.floor(place / side) : place;
    });
  }
}
