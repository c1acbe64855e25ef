// Lists of cells. A list is a flat array of x, y, x, y... in reading order.
// They are doubles, since positions pass 2^32.

const NO_CELLS = new Float64Array();

// Visits each cell of two lists once, in order. Its side is below 0 if it is only in the
// first, above 0 if it is only in the second, and 0 if it is in both.
function forEachCell(first, second, visit) {
  let i = 0;
  let j = 0;
  while (i < first.length && j < second.length) {
    // Compare by y, and within a row by x.
    const side = first[i + 1] - second[j + 1] || first[i] - second[j];
    if (side <= 0) visit(first[i], first[i + 1], side);
    else visit(second[j], second[j + 1], side);
    if (side <= 0) i += 2;
    if (side >= 0) j += 2;
  }
  for (; i < first.length; i += 2) visit(first[i], first[i + 1], -1);
  for (; j < second.length; j += 2) visit(second[j], second[j + 1], 1);
}

// Those cells of two lists for which `isKept` is true. It is given what `visit` is given above.
function merged(first, second, isKept) {
  const result = new Float64Array(first.length + second.length);
  let length = 0;
  forEachCell(first, second, (x, y, side) => {
    if (!isKept(x, y, side)) return;
    result[length++] = x;
    result[length++] = y;
  });
  return result.subarray(0, length);
}

// The cells that are in just one of the two lists.
function toggled(cells, change) {
  if (!cells.length) return change;
  if (!change.length) return cells;
  return merged(cells, change, (x, y, side) => side !== 0);
}

function pointsOf(cells) {
  return Array.from({ length: cells.length / 2 }, (_, n) => [cells[2 * n], cells[2 * n + 1]]);
}

// Whether a list has a cell, by binary search.
function isAlive(cells, [x, y]) {
  let [low, high] = [0, cells.length / 2];
  while (low < high) {
    const middle = (low + high) >> 1;
    const side = cells[2 * middle + 1] - y || cells[2 * middle] - x;
    if (side === 0) return true;
    if (side < 0) low = middle + 1;
    else high = middle;
  }
  return false;
}

function countIn(cells, region) {
  let count = 0;
  for (let i = 0; i < cells.length; i += 2) count += touches(region, cells[i], cells[i + 1]);
  return count;
}

// The region that holds the cells, or null if there are none. Given `within`, only the cells in
// that region count.
function boundsOf(cells, within = null) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0; i < cells.length; i += 2) {
    if (within && !touches(within, cells[i], cells[i + 1])) continue;
    left = Math.min(left, cells[i]);
    right = Math.max(right, cells[i]);
    top = Math.min(top, cells[i + 1]);
    bottom = cells[i + 1];
  }
  return left <= right ? [left, top, right - left + 1, bottom - top + 1] : null;
}

// As a region of one cell, or null if there are none.
function nearestCell(cells, [x, y]) {
  let [nearest, least] = [null, Infinity];
  for (let i = 0; i < cells.length; i += 2) {
    const distance = (cells[i] + 0.5 - x) ** 2 + (cells[i + 1] + 0.5 - y) ** 2;
    if (distance < least) [nearest, least] = [[cells[i], cells[i + 1], 1, 1], distance];
  }
  return nearest;
}
