// Which generation each frame is, and the field in which one can be typed.
// Generations are BigInts, since they pass 2^53.

// A phone has room for a generation of so many characters in large type.
const LONGEST_IN_LARGE_TYPE = 15;

class Generations {
  #first;
  #step;
  #lastFrame;

  constructor({ first, step, frames }) {
    this.#first = BigInt(first);
    this.#step = BigInt(step);
    this.#lastFrame = frames - 1;
  }

  // Such as "25th", or null if none is left out.
  get every() {
    if (this.#step === 1n) return null;
    const kind = new Intl.PluralRules("en", { type: "ordinal" }).select(Number(this.#step % 100n));
    return withCommas(this.#step) + ({ one: "st", two: "nd", few: "rd" }[kind] ?? "th");
  }

  get inWords() {
    const range = `${this.of(0)} to ${this.of(this.#lastFrame)}`;
    if (!this.every) return `This page has generations ${range}`;
    return `This page has every ${this.every} generation from ${range}`;
  }

  // As text.
  of(frame) {
    return withCommas(this.#first + BigInt(frame) * this.#step);
  }

  nearestFrame(generation) {
    const frame = (generation - this.#first + this.#step / 2n) / this.#step;
    return clamp(Number(frame), 0, this.#lastFrame);
  }
}

// While it is typed in, the field is the viewer's. At all other times it shows the playhead.
class GenerationField {
  #input = element("generation");
  #generations;
  #frame = 0;

  constructor(generations, frames, { pause, goTo }) {
    const input = this.#input;
    this.#generations = generations;
    input.disabled = frames === 1;
    const { length } = generations.of(frames - 1);
    input.style.width = `${length + 2}ch`;
    input.classList.toggle("long", length > LONGEST_IN_LARGE_TYPE);
    input.onfocus = () => {
      this.#frame = pause();
      this.#reset();
      input.select();
    };
    // Left to itself, Safari would undo that selection as the click ends.
    input.onmousedown = (event) => {
      if (document.activeElement === input) return;
      event.preventDefault();
      input.focus();
    };
    input.onkeydown = ({ key }) => {
      if (key === "Escape") this.#reset();
      if (key === "Escape" || key === "Enter") input.blur();
    };
    // A phone's number pad may have no Enter, so leaving the field in any way counts.
    input.onblur = () => {
      const typed = input.value.trim();
      this.#reset();
      if (typed && typed !== input.value) goTo(typed);
    };
    // A touch elsewhere need not take the focus away, and a click takes it only after the timeline
    // has been set. Leaving the field first lets whatever was pressed have the last word.
    const leave = ({ target }) => target === input || input.blur();
    addEventListener("pointerdown", leave, { capture: true });
  }

  show(frame) {
    this.#frame = frame;
    if (document.activeElement !== this.#input) this.#reset();
  }

  #reset() {
    this.#input.value = this.#generations.of(this.#frame);
  }
}
