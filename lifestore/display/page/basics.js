// What all the scripts use. A point is [x, y], and a region is [x, y, width, height].

const element = (id) => document.getElementById(id);
const clamp = (number, least, most) => Math.min(Math.max(number, least), most);
const withCommas = (number) => number.toLocaleString("en");

// Names and tags only ever go through `textContent` or a title, so they stay text.
function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function themeColour(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}

function centreOf([x, y, width, height]) {
  return [x + width / 2, y + height / 2];
}

function grown([x, y, width, height], margin) {
  return [x - margin, y - margin, width + 2 * margin, height + 2 * margin];
}

function holds([left, top, width, height], [x, y, across, down]) {
  return left <= x && x + across <= left + width && top <= y && y + down <= top + height;
}

function overlaps([left, top, width, height], [x, y, across, down]) {
  return left < x + across && x < left + width && top < y + down && y < top + height;
}

// Whether any of a cell is in a region, whose edges need not be whole numbers.
function touches(region, x, y) {
  const across = x - region[0];
  const down = y - region[1];
  return -1 < across && across < region[2] && -1 < down && down < region[3];
}

// The smallest region that holds them all, or null if there are none.
function around(regions) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y, width, height] of regions) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return regions.length ? [left, top, right - left, bottom - top] : null;
}
