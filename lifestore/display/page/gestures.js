// Dragging, pinching and scrolling on the board, by mouse or by touch.

// A press that moves by fewer CSS pixels than this is a click, and does not move the view.
const SHORTEST_DRAG = 8;

// `point` is told the pixel that the mouse is over, or null, and `click` the one that is clicked.
function followGestures(canvas, framing, { point, click }) {
  const pressed = new Map();
  let isDragging = false;
  // This stays true while the second finger of a pinch is lifted.
  let hasPinched = false;
  const pixelOf = (event) => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];

  // The middle of the fingers, and how far apart they are.
  function fingers() {
    const [first, second] = pressed.values();
    const [x1, y1] = first;
    const [x2, y2] = second ?? first;
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, spread: Math.hypot(x2 - x1, y2 - y1) };
  }

  function drag(event) {
    const [[fromX, fromY], [toX, toY]] = [pressed.get(event.pointerId), pixelOf(event)];
    isDragging ||= Math.hypot(toX - fromX, toY - fromY) >= SHORTEST_DRAG * devicePixelRatio;
    if (!isDragging) return;
    const before = fingers();
    pressed.set(event.pointerId, [toX, toY]);
    const { x, y, spread } = fingers();
    // No pinch is quite still, and its drift should not lose a ship that is followed.
    if (!(hasPinched && framing.followed)) framing.pan(x - before.x, y - before.y);
    if (spread && before.spread) framing.zoom(spread / before.spread, [x, y]);
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    isDragging = hasPinched = pressed.size > 1;
  };

  canvas.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) drag(event);
    if (event.pointerType === "mouse") point(pixelOf(event));
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  // By the second click of a double click, the view may have brought another ship under the mouse.
  canvas.onclick = (event) => {
    if (!isDragging && event.detail < 2) click(pixelOf(event));
  };
  canvas.onpointerleave = () => point(null);
  canvas.ondblclick = (event) => framing.zoom(2, pixelOf(event));

  canvas.onwheel = (event) => {
    // A notebook has to scroll past the page, until the page is clicked.
    if (parent !== window && !document.hasFocus()) return;
    event.preventDefault();
    // A trackpad reports a pinch as a slow wheel with Ctrl held.
    const perDoubling = event.ctrlKey ? 80 : 300;
    framing.zoom(2 ** clamp(-event.deltaY / perDoubling, -1, 1), pixelOf(event));
  };
}
