"""Finds the pages of a sound SQLite file, as laid out in https://www.sqlite.org/fileformat2.html."""

import sqlite3
from collections import defaultdict
from contextlib import closing

INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF = 2, 5, 10, 13
FILE_HEADER = range(100)


def pages_by_kind(data):
    """For each kind, such as "tags leaf", its pages. A page maps its parts to their offsets."""
    file = File(data)
    file.found["file header"].append({"header": FILE_HEADER})
    file.walk_pointer_maps()
    file.walk_tree("schema", 1)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(data)
        query = "SELECT name, rootpage FROM sqlite_master WHERE rootpage"
        for name, root in connection.execute(query):
            file.walk_tree(name, root)
    return dict(file.found)


class File:
    def __init__(self, data):
        self.data = data
        self.size = self.number(16, 2)
        self.found = defaultdict(list)

    def number(self, at, width):
        return int.from_bytes(self.data[at : at + width])

    def varint(self, at):
        """A number, and where it ends."""
        value = 0
        while self.data[at] & 0x80:
            value, at = value << 7 | self.data[at] & 0x7F, at + 1
        return value << 7 | self.data[at], at + 1

    def start(self, page):
        return (page - 1) * self.size

    def walk_pointer_maps(self):
        pages, entries = len(self.data) // self.size, self.size // 5
        for page in range(2, pages, entries + 1):
            start, used = self.start(page), 5 * min(entries, pages - page)
            self.found["pointer map"].append({"entries": range(start, start + used)})

    def walk_tree(self, tree, page):
        start = self.start(page)
        header = start or FILE_HEADER.stop
        form, count = self.data[header], self.number(header + 3, 2)
        is_leaf = form in (INDEX_LEAF, TABLE_LEAF)
        first = header + (8 if is_leaf else 12)
        pointers = range(first, first + 2 * count)
        cells = [start + self.number(at, 2) for at in pointers[::2]]
        parts = {"header": range(header, first)}
        if cells:
            parts["pointers"] = pointers
            parts["cells"] = range(min(cells), start + self.size)
            # Sizes, keys and types are a small share of the bytes, and do the most harm.
            parts["keys"] = [
                at for cell in cells for at in range(cell, cell + 16) if at in parts["cells"]
            ]
        self.found[f"{tree} {'leaf' if is_leaf else 'interior'}"].append(parts)
        if not is_leaf:
            for at in *cells, header + 8:
                self.walk_tree(tree, self.number(at, 4))
        if form != TABLE_INTERIOR:
            for cell in cells:
                self.walk_overflow(form, cell if is_leaf else cell + 4)

    def walk_overflow(self, form, cell):
        length, at = self.varint(cell)
        most, least = ((self.size - 12) * share // 255 - 23 for share in (64, 32))
        if form == TABLE_LEAF:
            most, (_, at) = self.size - 35, self.varint(at)
        if length <= most:
            return
        local = least + (length - least) % (self.size - 4)
        if local > most:
            local = least
        link = at + local
        for left in range(length - local, 0, 4 - self.size):
            link = self.start(self.number(link, 4))
            content = range(link + 4, link + min(4 + left, self.size))
            self.found["overflow"].append({"header": range(link, link + 4), "content": content})
