"""Grids as people type them and as programs print them. Start at `read` in `typed_grids.py`.

Such text follows no standard, so the reader has to guess. This example goes through every stage:

    A glider in B36/S23
    3 3
    a,b,c
    0,1,0
    0,0,1
    1,1,1

1. Split the text into sections (`sections.py`). The last row shows what a row of cells looks like,
   and the lines at the top that are unlike it are the heading. Here that is a title, and the size
   line `3 3`. The other four lines are rows, and their delimiter is the comma. If a text ends in
   brackets, as in `[[0, 1], [1, 1]]`, each inner pair of brackets is a row (`brackets.py`).
2. Read what the titles state (`typed_grids.py`). Here it is the rule B36/S23.
3. Try the rows as coordinates, with the x and the y of one live cell in each (`coordinates.py`).
   If that is what they are, the reading ends there. These rows have three values, so it goes on.
4. Reduce each row to one character for each cell. In a picture, such as `.o.`, it is so already,
   and the only question is what blanks mean (`pictures.py`). This is a table, with a field for each
   cell (`tables.py`). It loses its delimiters and its column names, which leaves 010, 001 and 111.
5. Choose the live and the dead symbol, and refuse any other (`symbols.py`). Here 1 is alive.
6. Check that the rows are equally long and agree with the size line, and make the pattern
   (`typed_grids.py`). It is a glider in a world of 3x3, under B36/S23. A board that was written
   out on one row is folded here (`flat_boards.py`).

Each guess has a name, and an example of the input that it is for. In those examples, ` / ` stands
for the end of a line. Where two readings are both likely and give different cells, the text is
refused, and the message names the option that settles it: `read_as` or `alive`. What is read but
not used gets a notice in the log.
"""
