// The parts joined up: what is shown, and what each key and button does.

const PAN_PIXELS = 80;

const replay = JSON.parse(element("replay").textContent);
const [world, against] = replay.worlds;
const tracks = replay.worlds.map(({ chunks }) => new Track(chunks));
const populations = replay.worlds.map(({ populations }) => populations);
const fullestFrame = populations.flat().reduce((a, b) => Math.max(a, b));
const marks = replay.worlds.flatMap(describedMarks).sort((a, b) => a.frame - b.frame);

const regions = [replay.home, replay.bounds, replay.border].filter(Boolean);
const view = new View(element("board"), regions, refresh);
const board = new Board(element("board"), replay.border, fullestFrame);
const playhead = new Playhead(replay.frames, replay.fps, refresh);
const timeline = new Timeline(replay.frames, seek);

let isHighlighted = Boolean(against);
let shown = [NO_CELLS, NO_CELLS];
let isStale = false;
let isDrawing = false;

function seek(frame) {
  playhead.seek(frame);
}

// Names and tags only ever go through here or through a title, so they stay text.
function write(id, text) {
  element(id).textContent = text;
}

function figure(number) {
  return number.toLocaleString("en");
}

function ordinal(number) {
  const kind = new Intl.PluralRules("en", { type: "ordinal" }).select(Number(number % 100n));
  return figure(number) + ({ one: "st", two: "nd", few: "rd" }[kind] ?? "th");
}

// A world has no peak if the generations between its frames were too many to step through.
function describedPeak() {
  const peaks = replay.worlds.map(({ peak }) => peak);
  const known = figure(Math.max(fullestFrame, ...peaks));
  return `Peak population ${peaks.includes(null) ? "at least " : ""}${known}`;
}

function generationOf(frame) {
  return figure(BigInt(replay.first) + BigInt(frame) * BigInt(replay.step));
}

function describedMarks({ name, marks }) {
  return marks.map((mark) => {
    const what = mark.tag === null ? "Edited" : `Tagged “${mark.tag}”`;
    const where = against ? ` of ${name}` : "";
    const description = `${what} at generation ${figure(BigInt(mark.generation))}${where}`;
    return { ...mark, description };
  });
}

// However many changes come while a frame is unpacked, only the latest is drawn after it.
async function refresh() {
  isStale = true;
  if (isDrawing) return;
  isDrawing = true;
  document.body.setAttribute("aria-busy", true);
  while (isStale) {
    await new Promise(requestAnimationFrame);
    isStale = false;
    const { frame } = playhead;
    shown = await Promise.all(compared(frame));
    board.draw(view, ...shown);
    report(frame);
  }
  isDrawing = false;
  document.body.setAttribute("aria-busy", false);
}

// The earlier and the later cells of a frame, which are the same if nothing is highlighted.
function compared(frame) {
  const cells = tracks[0].cells(frame);
  if (!isHighlighted) return [cells, cells];
  return against ? [cells, tracks[1].cells(frame)] : [tracks[0].cells(frame - 1), cells];
}

function report(frame) {
  const notes = marks.filter((mark) => mark.frame === frame).map((mark) => mark.description);
  const speed = figure(playhead.fps);
  write("generation", generationOf(frame));
  write("population", populations.map((list) => figure(list[frame])).join(" / "));
  write("notes", notes.slice(-3).join(" · ") + (notes.length > 3 ? " · and more" : ""));
  write("speed", `${playhead.direction < 0 ? "−" : ""}${speed} fps`);
  timeline.pointAt(frame, `Generation ${generationOf(frame)}`);
  element("play").title = playhead.isPlaying ? "Pause" : "Play";
  element("highlight").setAttribute("aria-pressed", isHighlighted);
  element("key").hidden = !isHighlighted;
  if (isHighlighted) reportDifference(frame);
}

function reportDifference(frame) {
  let [born, died] = [0, 0];
  merge(...shown, (x, y, side) => {
    born += side > 0;
    died += side < 0;
  });
  write("born", `${figure(born)} ${against ? `only in ${against.name}` : "born"}`);
  write("died", `${figure(died)} ${against ? `only in ${world.name}` : "died"}`);
  // With generations left out, the change from frame to frame is not that of one step.
  const skips = !against && replay.step !== "1" && frame > 0;
  write("since", skips ? `net, since generation ${generationOf(frame - 1)}` : "");
}

function seekMark(direction) {
  const ahead = marks.filter(({ frame }) => (frame - playhead.frame) * direction > 0);
  seek((ahead.at(direction > 0 ? 0 : -1) ?? playhead).frame);
}

function fit() {
  const life = view.fitted === replay.home ? boundsOf(...shown) : null;
  view.fit(life ?? replay.home);
}

function pan(across, down) {
  view.pan(across * PAN_PIXELS * devicePixelRatio, down * PAN_PIXELS * devicePixelRatio);
}

function highlight() {
  isHighlighted = !isHighlighted;
  refresh();
}

// A button does what the key in its `data-key` does.
const actions = {
  " ": () => playhead.toggle(),
  ArrowLeft: (event) => seek(playhead.frame - (event.shiftKey ? 10 : 1)),
  ArrowRight: (event) => seek(playhead.frame + (event.shiftKey ? 10 : 1)),
  ",": () => seek(playhead.frame - 1),
  ".": () => seek(playhead.frame + 1),
  Home: () => seek(0),
  End: () => seek(Infinity),
  ArrowUp: () => playhead.scaleSpeed(2),
  ArrowDown: () => playhead.scaleSpeed(1 / 2),
  r: () => playhead.reverse(),
  t: () => seekMark(1),
  T: () => seekMark(-1),
  b: highlight,
  "+": () => view.zoom(2),
  "=": () => view.zoom(2),
  "-": () => view.zoom(1 / 2),
  w: () => pan(0, 1),
  a: () => pan(1, 0),
  s: () => pan(0, -1),
  d: () => pan(-1, 0),
  f: fit,
  "?": () => element("help").togglePopover(),
};

addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.matches("button");
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (pressesButton || isShortcut || !(event.key in actions)) return;
  event.preventDefault();
  actions[event.key](event);
});

for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = actions[button.dataset.key];
}

// A click leaves no button with the focus, so that Space still plays.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
followGestures(element("board"), view, (cell) => write("pointed", cell ?? ""));

write("setting", replay.setting);
write("first", generationOf(0));
write("last", generationOf(replay.frames - 1));
write("peak", describedPeak());
if (replay.step !== "1") write("step", `Every ${ordinal(BigInt(replay.step))} generation shown`);
if (against) {
  write("highlight", "Differences");
  write("ours", world.name);
  write("theirs", against.name);
}
timeline.chart(populations, fullestFrame);
timeline.mark(marks, seek);
refresh();
