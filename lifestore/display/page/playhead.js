// Which frame is wanted, and how that changes with time.

// In frames a second.
const SPEEDS = [0.25, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000];
// After a longer wait, as in a hidden tab, playing goes on from where it was.
const LONGEST_TICK_SECONDS = 0.25;

class Playhead {
  frame = 0;
  direction = 1;
  isPlaying = false;
  #last;
  #changed;
  #request;

  constructor(frames, fps, changed) {
    this.fps = fps;
    this.#last = frames - 1;
    this.#changed = changed;
  }

  // Goes to a frame, and pauses there.
  seek(frame) {
    cancelAnimationFrame(this.#request);
    this.frame = clamp(frame, 0, this.#last);
    this.isPlaying = false;
    this.#changed();
  }

  toggle() {
    if (this.isPlaying) return this.seek(this.frame);
    if (this.#isAtEnd()) {
      this.frame = 0;
      this.direction = 1;
    }
    this.#play();
  }

  reverse() {
    this.direction *= -1;
    this.#play();
  }

  speedUp() {
    this.fps = SPEEDS.find((speed) => speed > this.fps) ?? this.fps;
    this.#changed();
  }

  slowDown() {
    this.fps = SPEEDS.findLast((speed) => speed < this.fps) ?? this.fps;
    this.#changed();
  }

  #isAtEnd() {
    return this.frame === (this.direction > 0 ? this.#last : 0);
  }

  #play() {
    let before;
    let due = 0; // In frames. Part of one is carried over to the next tick.
    const tick = (now) => {
      const seconds = (now - (before ?? now)) / 1000;
      due += Math.min(seconds, LONGEST_TICK_SECONDS) * this.fps;
      before = now;
      if (due >= 1) {
        this.frame = clamp(this.frame + this.direction * Math.floor(due), 0, this.#last);
        due %= 1;
        this.#changed();
      }
      if (this.#isAtEnd()) this.seek(this.frame);
      else this.#request = requestAnimationFrame(tick);
    };
    cancelAnimationFrame(this.#request);
    this.#request = requestAnimationFrame(tick);
    this.isPlaying = true;
    this.#changed();
  }
}
