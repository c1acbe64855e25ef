// One world's recorded frames. tracks.py packs them, and describes how.
// Cells are a flat array of x, y, x, y... in reading order, as doubles, since they reach 10^11.

const NO_CELLS = new Float64Array();
const KEPT_CHUNKS = 4;

class Track {
  #chunks;
  #kept = new Map();

  constructor(chunks) {
    this.#chunks = chunks;
  }

  // Frame -1 is the generation before the first.
  async cells(frame) {
    let index = frame + 1;
    for (const [frames, text] of this.#chunks) {
      if (index < frames) return (await this.#unpacked(frames, text))[index];
      index -= frames;
    }
  }

  #unpacked(frames, text) {
    const chunk = this.#kept.get(text) ?? unpack(frames, text);
    this.#kept.delete(text); // So that the first is always the least recently used.
    this.#kept.set(text, chunk);
    if (this.#kept.size > KEPT_CHUNKS) this.#kept.delete(this.#kept.keys().next().value);
    return chunk;
  }
}

async function unpack(frames, text) {
  const read = numberReader(await inflate(text));
  const counts = read(new Float64Array(frames), 0, 1);
  const changes = new Float64Array(2 * counts.reduce((sum, count) => sum + count));
  read(changes, 1, 2);
  read(changes, 0, 2);

  const unpacked = [];
  let start = 0;
  for (const count of counts) {
    const change = changes.subarray(start, start + 2 * count);
    unpacked.push(toggled(unpacked.at(-2) ?? NO_CELLS, change));
    start += change.length;
  }
  return unpacked;
}

async function inflate(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// A function that fills every `stride`th place of an array with the next list of numbers.
function numberReader(bytes) {
  let at = 0;
  return (array, start, stride) => {
    let number = 0;
    for (let i = start; i < array.length; i += stride) {
      const isNegative = bytes[at] & 1;
      let unsigned = 0;
      // By multiplying, since shifts stop at 32 bits.
      for (let weight = 1, more = true; more; weight *= 128) {
        more = bytes[at] > 127;
        unsigned += (bytes[at++] & 127) * weight;
      }
      number += isNegative ? -(unsigned + 1) / 2 : unsigned / 2;
      array[i] = number;
    }
    return array;
  };
}

// Visits each cell of two lists once, in order. Its side is below 0 if it is only in the
// first, above 0 if it is only in the second, and 0 if it is in both.
function merge(first, second, visit) {
  let i = 0;
  let j = 0;
  while (i < first.length && j < second.length) {
    const side = first[i + 1] - second[j + 1] || first[i] - second[j];
    if (side <= 0) visit(first[i], first[i + 1], side);
    else visit(second[j], second[j + 1], side);
    if (side <= 0) i += 2;
    if (side >= 0) j += 2;
  }
  for (; i < first.length; i += 2) visit(first[i], first[i + 1], -1);
  for (; j < second.length; j += 2) visit(second[j], second[j + 1], 1);
}

function toggled(cells, change) {
  if (!cells.length) return change;
  if (!change.length) return cells;
  const result = new Float64Array(cells.length + change.length);
  let length = 0;
  merge(cells, change, (x, y, side) => {
    if (side === 0) return;
    result[length++] = x;
    result[length++] = y;
  });
  return result.subarray(0, length);
}

// The region [x, y, width, height] that holds two lists of cells, unless both are empty.
function boundsOf(first, second) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  merge(first, second, (x, y) => {
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = y;
  });
  return left <= right ? [left, top, right - left + 1, bottom - top + 1] : null;
}
