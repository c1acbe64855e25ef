// Dragging, pinching and scrolling on the board, by mouse or by touch.

// `point` is told which cell the mouse is over, or null.
function followGestures(canvas, view, point) {
  const pressed = new Map();
  const pixelOf = (event) => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];

  // The middle of the fingers, and how far apart they are.
  function grip() {
    const [[x1, y1], [x2, y2] = [x1, y1]] = pressed.values();
    return { x: (x1 + x2) / 2, y: (y1 + y2) / 2, spread: Math.hypot(x2 - x1, y2 - y1) };
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
  };

  canvas.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) {
      const before = grip();
      pressed.set(event.pointerId, pixelOf(event));
      const { x, y, spread } = grip();
      view.pan(x - before.x, y - before.y);
      if (spread && before.spread) view.zoom(spread / before.spread, x, y);
    }
    if (event.pointerType === "mouse") point(view.cellAt(...pixelOf(event)).map(Math.floor));
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  canvas.onpointerleave = () => point(null);
  canvas.ondblclick = (event) => view.zoom(2, ...pixelOf(event));

  canvas.onwheel = (event) => {
    // A notebook has to scroll past the page, until the page is clicked.
    if (parent !== window && !document.hasFocus()) return;
    event.preventDefault();
    // A trackpad reports a pinch as a slow wheel with Ctrl held.
    const perDoubling = event.ctrlKey ? 80 : 300;
    view.zoom(2 ** clamp(-event.deltaY / perDoubling, -1, 1), ...pixelOf(event));
  };
}
