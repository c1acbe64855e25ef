"""Since when each object has been there (`blame`), and what it came from (`trace`).

Nothing is recorded for this while a world evolves. It is all worked out afterwards, from history.
An *object* is a still life, an oscillator or a spaceship: cells that would repeat if left alone.
An object *stands* in a generation if all its cells live there, and no other live cell touches them.
A *machine* is cells that repeat only as a whole, such as a gun, a puffer or a reflector.
A *cluster* is live cells that are linked by being at most 2 apart, near enough to interact.

Take two gliders that collide and leave a block. These are some of the generations:

    14            18            20            21            23            24
    ..o.......    ..........    ..........    ..........    ..........    ..........
    o.o.......    ...o......    ...o......    ..........    ..........    ..........
    .oo.......    .o.o......    ....o.....    ..o.o.....    ..........    ..........
    .......o..    ..oo......    ..ooo.....    ...ooo....    ...oo.....    ..........
    .......o.o    ......o...    ......o...    ...ooo....    ..........    ..........
    .......oo.    ......o.o.    .....o....    .....o.o..    ..........    ..........
    ..........    ......oo..    .....ooo..    .....oo...    .....o....    .....oo...
    ..........    ..........    ..........    ......o...    .....oo...    .....oo...

Asked about the block in generation 60, `trace` does four things. `blame` does the first two, for
every object.

1. It finds the object at the cell, and its track: where its cells would be in any generation.
2. It tests that track against earlier and later generations (lifetimes.py). The block stands back
   to 24 but not in 23, so 24 is its birth.
3. It follows the newborn cells back a generation at a time (tracer.py), always to the clusters
   that they came from (ancestry.py). In 23 that is the three cells below. The two above are too far
   away to matter. From 22 to 19 it is one cluster, and in 18 it is two. In 14 each of those has the
   shape that it has again in 18 (hints.py), would do the same alone, and was joined by nothing in
   between. So they are objects, and are followed no further. A trail can also end at an edit, or in
   generation 0. An edit that only cleared the way is listed, but ends no trail.
4. It finds those objects' lifetimes as in step 2: both stand from 0 to 20. They were broken, so
   they are parents. One that was not may be a bystander, which running the birth again without it
   shows (bystanders.py). If a greater depth was asked for, it goes on from step 3 with each
   parent's own birth.

Had the newborn been a gun's glider, step 3 would have met the same clusters every 30 generations.
That hints at a machine (machine_search.py). The trail then ends where it first reaches the machine,
which is the parent (machines.py).

In a world that is proved to grow, a gun's every period is known (growth.py, repeating.py). There
step 2 is arithmetic, and what the gun would make by itself needs no step 3.

Read stories.py first, which takes these steps in order, and then parents.py, which has steps 3 and
4. History is read through history_cursor.py, which makes going backwards cheap.
"""
