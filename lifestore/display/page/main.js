// The parts joined up: what is drawn, and what each key and button does.

const PAN_PIXELS = 80;
// A glide goes about two thirds of its way in so many seconds. It is gentler during play.
const PLAYING_GLIDE = 0.3;
const PAUSED_GLIDE = 0.06;

// document.py writes this.
const replay = JSON.parse(element("replay").textContent);
const { marks } = replay;
const isCompared = replay.worlds.length > 1;
const recordings = replay.worlds.map(({ groups }) => new PackedFrames(groups));
const populations = replay.worlds.map(({ populations }) => populations);
const fullestFrame = populations.flat().reduce((a, b) => Math.max(a, b));
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

const view = new View(element("board"), replay.bounds);
const framing = new Framing(view, replay, refresh);
const board = new Board(element("board"), replay.border, fullestFrame);
const overlay = new Overlay(element("overlay"), view);
const playhead = new Playhead(replay.frames, replay.fps, () => tell(""));
const timeline = new Timeline(replay.frames, seek);
const generations = new Generations(replay);
const captions = new Captions(replay, generations, fullestFrame);
const field = new GenerationField(generations, replay.frames, { pause, goTo });

let isHighlighted = isCompared;
// The earlier and the later cells that are drawn, and what is in them.
let shown = null;
let scene = null;
let notice = "";
let mousePixel = null;
// The frame whose marked cells are to be brought into view, once it is drawn.
let frameToReveal = null;
let isStale = false;
let isDrawing = false;

function seek(frame) {
  playhead.seek(frame);
}

function pause() {
  seek(playhead.frame);
  return playhead.frame;
}

// Seeks a frame that was asked for by itself, and not passed on the way to another.
function visit(frame) {
  frameToReveal = frame;
  seek(frame);
}

// A notice stays until the playhead next changes.
function tell(text) {
  notice = text;
  refresh();
}

// Goes to a generation or a tag as it was typed, or else to the nearest frame.
function goTo(typed) {
  const tagged = marks.find(({ kind, label }) => kind === "tag" && label === typed);
  if (tagged) return visit(tagged.frame);
  const digits = typed.replace(/[,_\s]/g, "");
  if (!/^\d+$/.test(digits)) return tell(`${generations.inWords}. Type the number of one.`);
  const wanted = BigInt(digits);
  visit(generations.nearestFrame(wanted));
  if (generations.of(playhead.frame) !== withCommas(wanted)) {
    tell(`${generations.inWords}, but not ${withCommas(wanted)}. This is the nearest.`);
  }
}

function visitNextMark(direction) {
  const ahead = marks.filter(({ frame }) => (frame - playhead.frame) * direction > 0);
  const nearest = direction > 0 ? ahead.at(0) : ahead.at(-1);
  visit(nearest ? nearest.frame : playhead.frame);
}

// However many changes come while a frame is unpacked, only the latest is drawn after it.
async function refresh() {
  isStale = true;
  if (isDrawing) return;
  isDrawing = true;
  document.body.setAttribute("aria-busy", true);
  let before = performance.now();
  while (isStale) {
    await new Promise(requestAnimationFrame);
    isStale = false;
    await load(playhead.frame);
    const now = performance.now();
    const isAtRest = draw((now - before) / 1000);
    isStale ||= !isAtRest;
    before = now;
  }
  isDrawing = false;
  document.body.setAttribute("aria-busy", false);
}

// Unpacks a frame and finds what is in it, unless that is done already.
async function load(frame) {
  const cells = await Promise.all(cellsToCompare(frame));
  if (scene?.frame === frame && cells.every((list, index) => list === shown[index])) return;
  shown = cells;
  // Cells that have just died are drawn, but they are no part of any object.
  const alive = isCompared && isHighlighted ? shown : [shown[1]];
  scene = new Scene(frame, alive, replay);
  framing.show(scene);
  captions.describeFrame(frame, ...shown, isHighlighted);
}

// The earlier and the later cells of a frame, which are the same if nothing is highlighted.
function cellsToCompare(frame) {
  const cells = recordings[0].cells(frame);
  if (!isHighlighted) return [cells, cells];
  return isCompared ? [cells, recordings[1].cells(frame)] : [recordings[0].cells(frame - 1), cells];
}

// Draws the scene so many seconds after it was last drawn. It says whether the view is at rest.
function draw(seconds) {
  const { frame } = scene;
  const marksHere = marks.filter((mark) => mark.frame === frame);
  const places = marksHere.flatMap((mark) => mark.places);
  field.show(frame);
  timeline.pointAt(frame, `Generation ${generations.of(frame)}`);
  captions.describeMarks(marksHere, notice);

  const isResized = view.resize();
  if (frameToReveal === frame) {
    frameToReveal = null;
    const { offsetTop, offsetHeight } = element("notes");
    if (places.length) framing.reveal(around(places), offsetTop + offsetHeight);
  }
  const isAtRest = framing.glide(isResized ? 1 : glideShare(seconds), playhead.isPlaying);

  board.draw(view, ...shown);
  overlay.draw(scene, places, framing.followed?.cells ?? []);
  captions.describeView(view, scene, framing.followed);
  describePointed();
  showControls(playhead, framing.subject, isHighlighted);
  return isAtRest;
}

// How much of its way the view goes in some seconds.
function glideShare(seconds) {
  if (playhead.isPlaying) return 1 - Math.exp(-seconds / PLAYING_GLIDE);
  return reducedMotion.matches ? 1 : 1 - Math.exp(-seconds / PAUSED_GLIDE);
}

function describePointed() {
  captions.describePointed(mousePixel && view.cellAt(...mousePixel));
}

function pan(across, down) {
  framing.pan(across * PAN_PIXELS * devicePixelRatio, down * PAN_PIXELS * devicePixelRatio);
}

// The track of the ship that has the live cell nearest to a point, if that is within some cells.
function trackNear(point, reach) {
  const cell = nearestCell(scene.cells, point);
  const isInReach = cell && overlaps(grown([...point, 0, 0], reach), cell);
  return isInReach ? Track.through(cell, scene, replay) : null;
}

// A click on an arrow or a ship follows that ship, and any other changes nothing.
function followClicked(pixel) {
  const pointedTo = overlay.shipPointedToAt(pixel);
  const track = pointedTo
    ? Track.through(pointedTo.cells, scene, replay)
    : trackNear(view.cellAt(...pixel), (FINGER_REACH * devicePixelRatio) / view.scale);
  if (track) framing.follow("ship", track);
}

// Takes up the ship in view that is nearest to the centre, or lets go of the one that is followed.
function toggleFollowing() {
  if (framing.followed) return framing.follow(null);
  const centre = [view.x, view.y];
  const distance = ({ region }) => Math.hypot(...centreOf(region).map((at, n) => at - centre[n]));
  const inView = scene.ships.filter(({ region }) => overlaps(view.region, region));
  const [nearest] = inView.sort((a, b) => distance(a) - distance(b));
  // The scene does not list a ship that lies across an edge, or is in pieces.
  const track =
    trackNear(centre, Math.min(...view.size) / view.scale / 2) ||
    (nearest && Track.through(nearest.cells, scene, replay));
  if (track) framing.follow("ship", track);
  else tell("No spaceship that this page knows is in view.");
}

function highlight() {
  isHighlighted = !isHighlighted;
  refresh();
}

connectControls({
  " ": () => playhead.toggle(),
  ArrowLeft: (event) => seek(playhead.frame - (event.shiftKey ? 10 : 1)),
  ArrowRight: (event) => seek(playhead.frame + (event.shiftKey ? 10 : 1)),
  ",": () => seek(playhead.frame - 1),
  ".": () => seek(playhead.frame + 1),
  Home: () => seek(0),
  End: () => seek(Infinity),
  ArrowUp: () => playhead.speedUp(),
  ArrowDown: () => playhead.slowDown(),
  r: () => playhead.reverse(),
  t: (event) => visitNextMark(event.shiftKey ? -1 : 1),
  g: () => element("generation").focus(),
  b: highlight,
  "+": () => framing.zoomIn(),
  "=": () => framing.zoomIn(),
  "-": () => framing.zoom(1 / 2),
  w: () => pan(0, 1),
  a: () => pan(1, 0),
  s: () => pan(0, -1),
  d: () => pan(-1, 0),
  f: () => framing.follow("home"),
  e: () => framing.follow("everything"),
  c: toggleFollowing,
  Escape: () => captions.dismissNotes(),
  "?": () => element("help").showModal(),
});
followGestures(element("board"), framing, {
  point(pixel) {
    mousePixel = pixel;
    describePointed();
  },
  click: followClicked,
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
new ResizeObserver(refresh).observe(element("board"));
addEventListener("resize", refresh); // The density of pixels may change alone.

document.body.classList.toggle("compared", isCompared);
document.body.classList.toggle("still", replay.frames === 1);
if (isCompared) {
  element("highlight").title = element("highlight").lastElementChild.textContent = "Differences";
  element("highlight").dataset.help = "Colour the cells that are in only one world";
}
listButtonsInHelp();
timeline.chart(populations, fullestFrame);
pinMarks(marks, timeline, visit);
refresh();

// Last, so that the message stays in a browser that cannot run all of the above.
if ("DecompressionStream" in window) element("too-old").remove();
