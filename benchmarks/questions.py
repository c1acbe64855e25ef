"""The questions about a history, each beside `verify` of the same range."""

from statistics import median

from harness import ask, call, fresh, life, row, soup, table
from others import WORLDS, drain
from targets import gollys

from lifestore import Store

QUESTIONS = {
    "why 7,7 w": lambda store: store["w"].why((7, 7)),
    "blame w": lambda store: store["w"].blame(),
    "find glider w": lambda store: store["w"].find("glider"),
    "find glider w --all": lambda store: drain(store["w"].find_all("glider")),
    "diverge w f": lambda store: store["w"].diverge(store["f"]),
    "heatmap w -o x.npy": lambda store: store["w"].heatmap(),
    "heatmap w --count changes -o x.npy": lambda store: store["w"].heatmap(count="changes"),
    "stats w --region 9,9,200x100 --csv": lambda store: drain(
        store["w"].stats(region="9,9,200x100")
    ),
}


def questions():
    def seconds(line, job):
        def once():
            with Store() as store:
                job(store)

        return life(line).seconds, call(once)

    results, loops = {line: [] for line in QUESTIONS}, []
    for state, steps in WORLDS.values():
        fresh(state, steps)
        ask("fork w@0 f --pattern r-pentomino --at 50,50")
        ask(f"evolve f --to {steps}")
        verify = seconds("verify w", lambda store: store.verify("w"))
        for line, job in QUESTIONS.items():
            command, api = seconds(line, job)
            results[line].append(f"{command / verify[0]:.2f}x / {api / verify[1]:.2f}x")
        with Store() as store:
            world = store["w"]
            numbers = range(steps + 1)
            decoding = call(lambda: drain(map(world.__getitem__, numbers)))  # noqa: B023
            loops.append(f"{call(lambda: drain(world)) / decoding:.2f}x")  # noqa: B023
    table("Questions, against `verify`: the command / the call", "Command", *WORLDS)
    for line, cells in results.items():
        row(f"`{line}`", *cells)
    row("A loop over `replay()`, against reading each generation", *loops)
    stories(seconds)
    machines()


def stories(seconds):
    """How far back a story goes depends on the object, so there are several of several soups."""
    listings, told = [], []
    for seed in 1, 2, 3:
        fresh(soup(256, seed), 5000)
        verify = seconds("verify w", lambda store: store.verify("w"))
        listings.append((seconds("blame w", lambda store: store["w"].blame()), verify))
        with Store() as store:
            cells = [each.cells[0] for each in store["w"].blame()[::200]]
        for cell in cells:
            story = seconds(f"blame {cell} w", lambda store, cell=cell: store["w"].trace(cell))
            told.append((story, verify))
    table("Blame in 256x256 soups of 5,000 generations, likewise", "Command", "Median", "Worst")
    for line, pairs in ("blame w", listings), ("blame X,Y w", told):
        ratios = [[own[n] / verify[n] for own, verify in pairs] for n in (0, 1)]
        row(f"`{line}`", *(" / ".join(f"{of(r):.2f}x" for r in ratios) for of in (median, max)))


def machines():
    """The gun's glider is one from the middle of the stream."""
    table("Blame in machines", "Command", "Seconds", "Against `show`")

    def measure(label, line, region):
        own, show = life(line).seconds, life(f"show w --region {region}").seconds
        row(label, f"{own:.2f}", f"{own / show:.1f}x")

    def gun_at(generation):
        fresh("--pattern gosper-gun")
        ask(f"evolve --to {generation} --jump")

    gun_at(100_000)
    measure("The list for a gun at 100,000", "blame w", "0,0,80x40")
    for power in 8, 15:
        gun_at(10**power)
        middle = 10**power // 8
        region = f"{middle},{middle - 30},40x40"
        with Store() as store:
            cell = store["w"].blame(region=region)[0].cells[0]
        measure(f"The story of its glider at 10^{power}", f"blame {cell} w", region)
    fresh(f"--file {gollys('Turing-Machine-3-state.rle')}", 11_040)
    measure(
        "A glider's story in the Turing machine at 11,040", "blame 1271,933 w", "1250,910,40x40"
    )
