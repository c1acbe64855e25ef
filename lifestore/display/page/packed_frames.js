// One world's recorded frames. packed_frames.py packs them, and describes how.

// More of them make going back and forth smoother, and take more memory.
const CACHED_GROUPS = 4;

class PackedFrames {
  #groups;
  // A promise of each group's frames, by its text. The least recently used comes first.
  #cache = new Map();

  constructor(groups) {
    this.#groups = groups;
  }

  // Frame -1 is the generation before the first.
  async cells(frame) {
    let index = frame + 1;
    for (const [frames, text] of this.#groups) {
      if (index < frames) return (await this.#unpacked(frames, text))[index];
      index -= frames;
    }
  }

  #unpacked(frames, text) {
    const group = this.#cache.get(text) ?? unpack(frames, text);
    this.#cache.delete(text); // So that setting it moves it to the end.
    this.#cache.set(text, group);
    if (this.#cache.size > CACHED_GROUPS) {
      const [oldest] = this.#cache.keys();
      this.#cache.delete(oldest);
    }
    return group;
  }
}

// The cells of each frame of a group.
async function unpack(frames, text) {
  const reader = new Reader(await inflate(text));
  const cellCounts = reader.numbers(frames);
  const wordCount = sum(reader.numbers(frames));
  const ys = reader.numbers(wordCount);
  const columns = reader.numbers(wordCount);
  const changes = reader.cells(sum(cellCounts), ys, columns);

  const unpacked = [];
  let start = 0;
  for (const count of cellCounts) {
    const change = changes.subarray(start, start + 2 * count);
    const twoBefore = unpacked.at(-2) ?? NO_CELLS;
    unpacked.push(toggled(twoBefore, change));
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

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

class Reader {
  #bytes;
  #at = 0;

  constructor(bytes) {
    this.#bytes = bytes;
  }

  // Reads varints, each of which is the change from the number before.
  numbers(count) {
    const [bytes, numbers] = [this.#bytes, new Float64Array(count)];
    let number = 0;
    for (let i = 0; i < count; i++) {
      const isNegative = bytes[this.#at] & 1;
      let unsigned = 0;
      // By multiplying, since shifts stop at 32 bits.
      for (let weight = 1, more = true; more; weight *= 128) {
        more = bytes[this.#at] > 127;
        unsigned += (bytes[this.#at++] & 127) * weight;
      }
      number += isNegative ? -(unsigned + 1) / 2 : unsigned / 2;
      numbers[i] = number;
    }
    return numbers;
  }

  // Reads the rest: a mask for each word, and then the bytes that the masks tell of.
  // `bits &= bits - 1` clears the lowest bit that is set, so those loops visit each set bit.
  cells(count, ys, columns) {
    const [bytes, cells] = [this.#bytes, new Float64Array(2 * count)];
    let next = this.#at + ys.length;
    let length = 0;
    for (let word = 0; word < ys.length; word++) {
      for (let mask = bytes[this.#at + word]; mask; mask &= mask - 1) {
        const left = 64 * columns[word] + 8 * lowestBit(mask);
        for (let bits = bytes[next++]; bits; bits &= bits - 1) {
          cells[length++] = left + lowestBit(bits);
          cells[length++] = ys[word];
        }
      }
    }
    return cells;
  }
}

// The position of the lowest bit that is set.
function lowestBit(bits) {
  return 31 - Math.clz32(bits & -bits);
}
