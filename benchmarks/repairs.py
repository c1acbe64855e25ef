"""The salvage of a large store, beside `verify` of the same store."""

from pathlib import Path

from harness import ENDLESS, fresh, life, megabytes, row, soup, table

STORES = {
    "A large soup": (soup(4096), "4400 --every 1"),
    "Very many small generations": (ENDLESS, "4000000 --every 1"),
}


def zero_a_sector():
    with Path("bench.db").open("r+b") as store:
        store.seek(Path("bench.db").stat().st_size // 2 // 8192 * 8192)
        store.write(bytes(4096))


def repairs():
    table("A salvage. The target is 2x `verify`", "Store", "MB", "`verify`", "Salvage", "Memory")
    for name, (state, steps) in STORES.items():
        fresh(state, steps)
        size, verify = megabytes("bench.db"), life("verify", runs=1).seconds
        salvage = life("verify --repair", before=zero_a_sector, runs=1)
        Path("bench.db.damaged").unlink()
        ratio = f"{salvage.seconds:.1f} s, {salvage.seconds / verify:.2f}x"
        row(name, f"{size:,.0f}", f"{verify:.1f} s", ratio, f"{salvage.megabytes:.0f} MB")
