"""The questions about a history, each beside `verify` of the same range."""

from harness import ask, call, fresh, life, row, table
from others import WORLDS, drain

from lifestore import Store

QUESTIONS = {
    "why 7,7 w": lambda store: store["w"].why((7, 7)),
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
            decoding = call(lambda: drain(map(world.__getitem__, world.generations())))  # noqa: B023
            loops.append(f"{call(lambda: drain(world)) / decoding:.2f}x")  # noqa: B023
    table("Questions, against `verify`: the command / the call", "Command", *WORLDS)
    for line, cells in results.items():
        row(f"`{line}`", *cells)
    row("A loop over `replay()`, against reading each generation", *loops)
