"""A replay as one web page, which holds recorded frames and knows no rule of Life.

Read `document.py` first: it records the frames, and joins them with the HTML, CSS and JavaScript of
this folder into one file. `packed_frames.py` packs the cells, and `packed_frames.js` unpacks them.
What takes the rule or the history to know is worked out beforehand, in `marks.py` and `ships.py`.

In the browser, start from `main.js`, which connects the other scripts. `scene.js` finds the objects
in a frame, `track.js` says where one ship is in every frame, and `framing.js` knows what the view
is following.
"""
