// The words and figures around the board, and the chips on it.

// Of the marks on one frame, so many are described.
const MOST_NOTES = 3;

// Notes that lie over the cells. Once dismissed, they stay away until they have some other news.
class Dismissible {
  #box;
  #news = "";

  constructor(box, button) {
    this.#box = box;
    button.onclick = () => this.dismiss();
    this.dismiss();
  }

  show(news) {
    if (news !== this.#news) this.#box.classList.toggle("dismissed", !news);
    this.#news = news;
  }

  dismiss() {
    this.#box.classList.add("dismissed");
  }
}

class Captions {
  #replay;
  #generations;
  #markNotes = new Dismissible(element("notes"), element("notes"));
  #viewNotes = new Dismissible(element("view-notes"), element("dismiss"));

  // It writes at once what never changes.
  constructor(replay, generations, fullestFrame) {
    this.#replay = replay;
    this.#generations = generations;
    const [world, against] = replay.worlds;
    write("first", generations.of(0));
    write("last", generations.of(replay.frames - 1));
    write("our-setting", world.setting);
    if (generations.every) write("step", `Every ${generations.every} generation shown`);
    if (against) {
      write("ours", world.name);
      write("theirs", against.name);
      write("their-setting", against.setting);
    }
    // A world has no peak if the generations between its frames were too many to step through.
    const peaks = replay.worlds.map(({ peak }) => peak);
    const known = withCommas(Math.max(fullestFrame, ...peaks));
    write("peak", `Peak population ${peaks.includes(null) ? "at least " : ""}${known}`);
  }

  describeFrame(frame, earlier, later, isHighlighted) {
    const { worlds } = this.#replay;
    worlds.forEach(({ populations }, index) => {
      element("population").children[index].textContent = withCommas(populations[frame]);
    });
    let [died, kept, born] = [0, 0, 0];
    forEachCell(earlier, later, (x, y, side) => {
      died += side < 0;
      kept += side === 0;
      born += side > 0;
    });
    const [ours, both, theirs] = this.#legendWords(isHighlighted);
    write("died", ours && `${withCommas(died)} ${ours}`);
    write("kept", `${withCommas(kept)} ${both}`);
    write("born", theirs && `${withCommas(born)} ${theirs}`);
    // With generations left out, the change from frame to frame is not that of one step.
    const skips = isHighlighted && worlds.length === 1 && this.#generations.every && frame > 0;
    write("since", skips ? `net, since generation ${this.#generations.of(frame - 1)}` : "");
  }

  // A notice comes before what the marks say.
  describeMarks(marks, notice) {
    const notes = marks.slice(0, MOST_NOTES).map(({ description }) => description);
    if (marks.length > MOST_NOTES) notes.push("and more");
    const text = [notice, ...notes].filter(Boolean).join("\n");
    write("notes", text);
    this.#markNotes.show(text);
  }

  dismissNotes() {
    this.#markNotes.dismiss();
    this.#viewNotes.dismiss();
  }

  describeView(view, scene, followed) {
    write("unseen", this.#unseenWords(scene.worlds.map((each) => outOfView(each, view.region))));
    write("followed", followed ? this.#followedWords(followed) : "");
    // The figures change all the time, so they are no news.
    const shown = ["since", "unseen"].filter((id) => element(id).textContent);
    this.#viewNotes.show(element("followed").textContent + shown);
  }

  // `cell` is the point under the mouse, or null.
  describePointed(cell) {
    const exact = (place, axis) => BigInt(Math.floor(place)) + BigInt(this.#replay.origin[axis]);
    write("pointed", cell ? `Cell ${cell.map(exact).join(",")}` : "");
  }

  // `unseen` has the words for what is out of view in each world that is shown.
  #unseenWords(unseen) {
    const [ours, theirs] = unseen;
    if (!ours && !theirs) return "";
    if (unseen.length === 1) return `${ours} out of view`;
    if (ours === theirs) return `${ours} out of view in each world`;
    const named = unseen.map((words, n) => words && `${words} in ${this.#replay.worlds[n].name}`);
    return `Out of view: ${named.filter(Boolean).join(", ")}`;
  }

  #followedWords({ track, cells }) {
    const { worlds } = this.#replay;
    const where = worlds.length > 1 ? ` in ${worlds[track.world].name}` : "";
    const missing = cells.length ? "" : ", which is not in this frame";
    return `Following ${track.ship.one}${where}${missing}`;
  }

  // The words for the cells that are only in the earlier list, in both, and only in the later.
  #legendWords(isHighlighted) {
    const [world, against] = this.#replay.worlds;
    if (!isHighlighted) return ["", against ? `alive in ${world.name}` : "alive", ""];
    if (!against) return ["died", "survived", "born"];
    return [`only in ${world.name}`, "in both", `only in ${against.name}`];
  }
}

// Such as "6 gliders and 4 cells", or nothing if all of a world is in view.
function outOfView(world, region) {
  let cells = world.cells.length / 2 - countIn(world.cells, region);
  if (!cells) return "";
  const ships = [];
  for (const object of world.objects.filter(({ ship }) => ship)) {
    // A ship that is crossing the edge is in view, and so its other cells are not counted.
    cells -= object.cells.length / 2 - countIn(object.cells, region);
    if (!overlaps(region, object.region)) ships.push(object.ship);
  }
  const parts = [];
  if (ships.length) {
    const { one, many } = ships[0];
    const areAlike = ships.every((ship) => ship.one === one);
    const counted = `${withCommas(ships.length)} ${areAlike ? many : "ships"}`;
    parts.push(ships.length === 1 ? one : counted);
  }
  if (cells) parts.push(`${withCommas(cells)} ${cells === 1 ? "cell" : "cells"}`);
  return parts.join(" and ");
}
