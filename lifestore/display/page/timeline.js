// The timeline: a slider, with the population under it.

const CHART_WIDTH = 1000;
const CHART_HEIGHT = 100;

const element = (id) => document.getElementById(id);

class Timeline {
  #slider = element("timeline");
  #last;

  constructor(frames, seek) {
    const slider = this.#slider;
    this.#last = frames - 1;
    slider.setAttribute("aria-valuemax", this.#last);
    slider.onpointermove = (event) => {
      if (!slider.hasPointerCapture(event.pointerId)) return;
      const { left, width } = slider.getBoundingClientRect();
      seek(Math.round(((event.clientX - left) / width) * this.#last));
    };
    slider.onpointerdown = (event) => {
      slider.setPointerCapture(event.pointerId);
      slider.onpointermove(event);
    };
  }

  pointAt(frame, description) {
    this.#slider.style.setProperty("--at", `${100 * this.share(frame)}%`);
    this.#slider.setAttribute("aria-valuenow", frame);
    this.#slider.setAttribute("aria-valuetext", description);
  }

  // A line for each list of populations. A point that stands for many frames shows their greatest.
  chart(lists, peak) {
    lists.forEach((populations, index) => {
      const greatest = [];
      populations.forEach((population, frame) => {
        const x = Math.round(this.share(frame) * CHART_WIDTH);
        greatest[x] = Math.max(greatest[x] ?? 0, population);
      });
      const yOf = (population) => CHART_HEIGHT * (0.98 - (0.94 * population) / (peak || 1));
      const points = greatest.flatMap((population, x) => `${x},${yOf(population)}`);
      // The outline is closed out of sight, so that only its top shows as a line.
      const closing = `H${2 * CHART_WIDTH} V${2 * CHART_HEIGHT} H${-CHART_WIDTH}`;
      const outline = `M${points.join(" ")} ${closing} V${yOf(greatest[0])} Z`;
      element("chart").children[index].setAttribute("d", outline);
    });
  }

  // How far along a frame is, from 0 to 1.
  share(frame) {
    return frame / (this.#last || 1);
  }
}
