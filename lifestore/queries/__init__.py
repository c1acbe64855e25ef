"""The questions that a world's history answers, such as where a pattern is or why a cell lives.

Each question is a function of a `Reader`, in a file named after it, and writes nothing. A history
may be billions of generations long, so the questions share three ways of reading less of it.
segments.py cuts a range into segments, in some of which one period tells all. walk.py gives a
segment's generations as frames. cones.py keeps that to the cells that can affect a region. Read
those first, in that order, and then stats.py for a short question that uses them. Only walk.py and
cones.py choose between tiles and trees. Others weigh a grid only to judge what they can afford.

fate.py has the proof that a world grows, after which some questions use arithmetic and do not step.
"""
