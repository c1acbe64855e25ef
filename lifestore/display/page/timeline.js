// The timeline: a slider, with the population under it and marks above it.

const CHART_WIDTH = 1000;
const CHART_HEIGHT = 100;
// The least pixels between the labels of two marks.
const LABEL_GAP = 8;
// Where labels compete for room, that of the kind which comes first here wins.
const KINDS_OF_MARK = ["difference", "same", "tag", "edit"];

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
      // With a little room above and below, so that the line is not cut off.
      const yOf = (population) => CHART_HEIGHT * (0.98 - (0.94 * population) / (peak || 1));
      // Unlike `map`, this leaves out the values of x that no frame fell on.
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

// Puts a pin above the timeline for each mark. They come in order of frame.
function pinMarks(marks, timeline, seek) {
  const labels = marks.map((mark) => {
    const share = timeline.share(mark.frame);
    const pin = document.createElement("button");
    const label = document.createElement("span");
    pin.className = label.className = mark.kind;
    pin.title = mark.description;
    pin.tabIndex = -1; // There may be hundreds, and `t` goes from one to the next.
    pin.style.left = `${100 * share}%`;
    label.onclick = () => seek(mark.frame);
    pin.onclick = () => {
      const reach = pin.offsetWidth / element("marks").clientWidth;
      const near = marks.filter(({ frame }) => Math.abs(timeline.share(frame) - share) < reach);
      if (near.every(({ frame }) => frame === mark.frame)) seek(mark.frame);
      else offerChoice(near, seek);
    };
    label.textContent = mark.label;
    element("marks").append(pin, label);
    return { label, share, rank: KINDS_OF_MARK.indexOf(mark.kind) };
  });
  labels.sort((a, b) => a.rank - b.rank);
  new ResizeObserver(() => placeLabels(labels)).observe(element("marks"));
}

// Where pins overlap, a click does not say which was meant.
function offerChoice(marks, seek) {
  const buttons = marks.map(({ frame, description }) => {
    const button = document.createElement("button");
    button.textContent = description;
    button.onclick = () => seek(frame);
    return button;
  });
  element("choices").replaceChildren(...buttons);
  element("choice").showModal();
}

// Each label goes over its pin, unless an earlier one is in the way.
function placeLabels(labels) {
  const room = element("marks").clientWidth;
  const widths = labels.map(({ label }) => label.offsetWidth);
  const taken = [];
  labels.forEach(({ label, share }, index) => {
    const left = clamp(share * room - widths[index] / 2, 0, room - widths[index]);
    const right = left + widths[index] + LABEL_GAP;
    const isFree = taken.every(([start, end]) => right <= start || end <= left);
    if (isFree) taken.push([left, right]);
    label.style.left = `${left}px`;
    label.style.visibility = isFree ? "visible" : "hidden";
  });
}
