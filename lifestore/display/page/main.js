// The parts joined up: what is shown, and what each key and button does.

const PAN_PIXELS = 80;
// Of the marks on one frame, so many are described.
const MOST_NOTES = 3;

// document.py writes this.
const replay = JSON.parse(element("replay").textContent);
const [world, against] = replay.worlds;
const recordings = replay.worlds.map(({ groups }) => new PackedFrames(groups));
const populations = replay.worlds.map(({ populations }) => populations);
const fullestFrame = populations.flat().reduce((a, b) => Math.max(a, b));
const marks = replay.marks.sort((a, b) => a.frame - b.frame);
const field = element("generation");

const regions = [replay.home, replay.bounds, replay.border].filter(Boolean);
const view = new View(element("board"), regions, refresh);
const framing = new Framing(view, replay);
const board = new Board(element("board"), replay.border, fullestFrame);
const playhead = new Playhead(replay.frames, replay.fps, () => tell(""));
const timeline = new Timeline(replay.frames, seek);

let isHighlighted = Boolean(against);
let shown = [NO_CELLS, NO_CELLS];
let notice = "";
let isStale = false;
let isDrawing = false;

function seek(frame) {
  playhead.seek(frame);
}

// A notice stays until the playhead next changes.
function tell(text) {
  notice = text;
  refresh();
}

// Names and tags only ever go through here or through a title, so they stay text.
function write(id, text) {
  element(id).textContent = text;
}

function withCommas(number) {
  return number.toLocaleString("en");
}

function ordinal(number) {
  const kind = new Intl.PluralRules("en", { type: "ordinal" }).select(Number(number % 100n));
  return withCommas(number) + ({ one: "st", two: "nd", few: "rd" }[kind] ?? "th");
}

// A world has no peak if the generations between its frames were too many to step through.
function describedPeak() {
  const peaks = replay.worlds.map(({ peak }) => peak);
  const known = withCommas(Math.max(fullestFrame, ...peaks));
  return `Peak population ${peaks.includes(null) ? "at least " : ""}${known}`;
}

function generationOf(frame) {
  return withCommas(BigInt(replay.first) + BigInt(frame) * BigInt(replay.step));
}

// Goes to a generation or a tag as it was typed, or else to the nearest frame.
function goTo(typed) {
  const tagged = marks.find(({ kind, label }) => kind === "tag" && label === typed);
  if (tagged) return seek(tagged.frame);
  const digits = typed.replace(/[,_\s]/g, "");
  const [first, last] = [0, replay.frames - 1].map(generationOf);
  const range = `This page has generations ${first} to ${last}`;
  if (!/^\d+$/.test(digits)) return tell(`${range}. Type the number of one.`);
  const wanted = BigInt(digits);
  seek(Math.round(Number(wanted - BigInt(replay.first)) / Number(replay.step)));
  if (generationOf(playhead.frame) !== withCommas(wanted)) {
    tell(`${range}, but not ${withCommas(wanted)}. This is the nearest.`);
  }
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
    shown = await Promise.all(cellsToCompare(frame));
    framing.show(against ? shown : [shown[1], NO_CELLS]);
    board.draw(view, ...shown);
    report(frame);
  }
  isDrawing = false;
  document.body.setAttribute("aria-busy", false);
}

// The earlier and the later cells of a frame, which are the same if nothing is highlighted.
function cellsToCompare(frame) {
  const cells = recordings[0].cells(frame);
  if (!isHighlighted) return [cells, cells];
  return against ? [cells, recordings[1].cells(frame)] : [recordings[0].cells(frame - 1), cells];
}

function report(frame) {
  const notes = marks.filter((mark) => mark.frame === frame).map((mark) => mark.description);
  if (document.activeElement !== field) field.value = generationOf(frame);
  populations.forEach((list, index) => {
    element("population").children[index].textContent = withCommas(list[frame]);
  });
  const shownNotes = notes.slice(-MOST_NOTES);
  if (notes.length > MOST_NOTES) shownNotes.push("and more");
  write("notes", notice || shownNotes.join(" · "));
  timeline.pointAt(frame, `Generation ${generationOf(frame)}`);
  reportControls();
  reportLegend(frame);
}

function reportControls() {
  const isBackwards = playhead.direction < 0;
  write("speed", `${withCommas(playhead.fps)} fps`);
  document.body.classList.toggle("backwards", isBackwards);
  element("direction").title = `Direction: ${isBackwards ? "backwards" : "forwards"}`;
  element("play").title = playhead.isPlaying ? "Pause" : "Play";
  element("fit").title = framing.fitsWholeNext ? "Fit everything" : "Fit what lives";
  element("follow").setAttribute("aria-pressed", framing.isFollowing);
  element("highlight").setAttribute("aria-pressed", isHighlighted);
}

function reportLegend(frame) {
  let [died, kept, born] = [0, 0, 0];
  forEachCell(...shown, (x, y, side) => {
    died += side < 0;
    kept += side === 0;
    born += side > 0;
  });
  const [ours, both, theirs] = legendWords();
  write("died", ours && `${withCommas(died)} ${ours}`);
  write("kept", `${withCommas(kept)} ${both}`);
  write("born", theirs && `${withCommas(born)} ${theirs}`);
  // With generations left out, the change from frame to frame is not that of one step.
  const skips = isHighlighted && !against && replay.step !== "1" && frame > 0;
  write("since", skips ? `net, since generation ${generationOf(frame - 1)}` : "");
  const unseen = framing.cellsOutOfView;
  write("unseen", unseen ? `${withCommas(unseen)} out of view` : "");
}

// The words for the cells that are only in the earlier list, in both, and only in the later.
function legendWords() {
  if (!isHighlighted) return ["", against ? `alive in ${world.name}` : "alive", ""];
  if (!against) return ["died", "survived", "born"];
  return [`only in ${world.name}`, "in both", `only in ${against.name}`];
}

function seekMark(direction) {
  const ahead = marks.filter(({ frame }) => (frame - playhead.frame) * direction > 0);
  const nearest = direction > 0 ? ahead.at(0) : ahead.at(-1);
  seek(nearest ? nearest.frame : playhead.frame);
}

function follow() {
  framing.toggleFollowing();
  refresh();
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
  g: () => field.focus(),
  b: highlight,
  "+": () => framing.zoomIn(),
  "=": () => framing.zoomIn(),
  "-": () => view.zoom(1 / 2),
  w: () => pan(0, 1),
  a: () => pan(1, 0),
  s: () => pan(0, -1),
  d: () => pan(-1, 0),
  f: () => framing.fit(),
  c: follow,
  "?": () => element("help").showModal(),
};

addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.matches("button");
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  const isElsewhere = event.target === field || document.querySelector("dialog[open]");
  if (pressesButton || isShortcut || isElsewhere || !(event.key in actions)) return;
  event.preventDefault();
  actions[event.key](event);
});

for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = actions[button.dataset.key];
}

field.onfocus = () => {
  seek(playhead.frame);
  field.value = generationOf(playhead.frame);
  field.select();
};
field.onkeydown = ({ key }) => {
  if (key === "Escape") field.value = generationOf(playhead.frame);
  if (key === "Escape" || key === "Enter") field.blur();
};
field.onchange = () => goTo(field.value.trim());
field.onblur = refresh;

// Any button in a dialog closes it, and so does its backdrop.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclick = ({ target }) => target.matches("dialog, button") && dialog.close();
}

// A click leaves no button with the focus, so that Space still plays.
addEventListener("click", (event) => {
  const isFromKeyboard = event.detail === 0;
  if (!isFromKeyboard) document.querySelector("button:focus")?.blur();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
followGestures(element("board"), view, (cell) => write("pointed", cell ?? ""));

document.body.classList.toggle("compared", Boolean(against));
document.body.classList.toggle("still", replay.frames === 1);
field.disabled = replay.frames === 1;
field.style.width = `${generationOf(replay.frames - 1).length + 2}ch`;
write("first", generationOf(0));
write("last", generationOf(replay.frames - 1));
write("peak", describedPeak());
write("our-setting", world.setting);
if (replay.step !== "1") write("step", `Every ${ordinal(BigInt(replay.step))} generation shown`);
if (against) {
  write("highlight", "Differences");
  write("ours", world.name);
  write("theirs", against.name);
  write("their-setting", against.setting);
}
timeline.chart(populations, fullestFrame);
pinMarks(marks, timeline, seek);
refresh();

// Last, so that the message stays in a browser that cannot run all of the above.
if ("DecompressionStream" in window) element("too-old").remove();
