// Keys, buttons and dialogs. A button does what the key in its `data-key` does.

const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

// `actions` has a function for each key, with letters in lower case.
function connectControls(actions) {
  addEventListener("keydown", (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    // The button of a dialog that has just closed may still have the focus.
    const pressesButton = key === " " && event.target.matches("button:not(dialog *)");
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const isElsewhere = event.target.matches("input") || document.querySelector("dialog[open]");
    if (pressesButton || isShortcut || isElsewhere || !(key in actions)) return;
    event.preventDefault();
    actions[key](event);
  });

  for (const button of document.querySelectorAll("[data-key]")) {
    button.onclick = actions[button.dataset.key];
  }

  // A click leaves no button with the focus, so that Space still plays. This comes before the
  // button acts, since a dialog that it opens would give the focus back on closing.
  function dropFocus(event) {
    const isFromKeyboard = event.detail === 0;
    if (!isFromKeyboard) document.querySelector("button:focus")?.blur();
  }
  addEventListener("click", dropFocus, { capture: true });

  // Any button in a dialog closes it, and so does its backdrop.
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.onclick = ({ target }) => target.matches("dialog, button") && dialog.close();
  }
}

// Gives each button a row in the help, with its picture, what it does and its key.
function listButtonsInHelp() {
  for (const button of document.querySelectorAll("nav button")) {
    const row = element("help-row").content.firstElementChild.cloneNode(true);
    const [picture, words, keys] = row.children;
    const { key, help } = button.dataset;
    row.classList.toggle("timed", Boolean(button.closest(".timed")));
    picture.append(button.querySelector("svg").cloneNode(true));
    words.textContent = help ?? button.title;
    keys.firstChild.textContent = KEY_NAMES[key] ?? key;
    element("buttons").append(row);
  }
}

function showControls(playhead, subject, isHighlighted) {
  const isBackwards = playhead.direction < 0;
  const digits = playhead.fps < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 };
  write("speed", `${playhead.fps.toLocaleString("en", digits)} fps`);
  document.body.classList.toggle("backwards", isBackwards);
  element("play").title = playhead.isPlaying ? "Pause" : "Play";
  const pressed = {
    reverse: isBackwards,
    highlight: isHighlighted,
    fit: subject === "home",
    everything: subject === "everything",
    follow: subject === "ship",
  };
  for (const id in pressed) element(id).setAttribute("aria-pressed", pressed[id]);
}
