"""What is in a grid now: its objects, their places and their names.

Read `clusters.py` first. It cuts a grid into clusters that do not affect one another, over the
numbers of generations that `windows.py` suggests. `splitting.py` splits each cluster that repeats
into objects, and `description.py` gives each its apgcode and name. `tracks.py` and
`placed_objects.py` say where the objects are. `components.py` and `matching.py` do the array work
underneath.
"""
