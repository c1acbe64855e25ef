"""HashLife: stepping a quadtree by remembering what becomes of each square.

`table.py` holds the squares and explains the method, `steps.py` takes a grid forward with them.
`policy.py` says when that is worth it, and `lengths.py` how far each step goes.
`entry_kernel.py` leads into the compiled code.
"""
