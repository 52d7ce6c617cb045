"""Each feature through the command line and through Python, and the two trained networks."""

from dataclasses import replace

from scene_reasoning.bench.figures import Figure, Figures, median, seconds
from scene_reasoning.bench.inputs import Simulated, step
from scene_reasoning.scene.frame import SECOND
from scene_reasoning.sim import write_bag
from scene_reasoning.sim.render import Lens


def commands(given: Simulated) -> Figures:
    """Each from a cold start. The three quickest are medians of three runs."""
    store = "--store", given.copy(given.store)
    for line, most in ((("--help",), 1), (("objects", *store), 1), (("ask", given.questions[1], *store), 4)):
        yield Figure(f"`{line[0]}`", median(given.command(*line).seconds for _ in range(3)), "s", most=most)
    table = write_bag(given.fresh(), given.room.story(1, Lens(), 0)[0][0][:1])
    yield Figure("`replay` of one frame of a table", given.command("replay", table, "--store", given.fresh()).seconds, "s", most=4)
    for rest in (
        ("changes",),
        ("summary",),
        ("find", "anything"),
        ("watch", "add", "Tell me if anything moves"),
        ("alerts",),
        ("teach", "1", "Anna's"),
        ("export", "--output", given.fresh()),
        ("report", "--output", given.fresh().with_suffix(".html")),
        ("relabel", "1", "heirloom"),
        ("prune",),
    ):
        yield Figure(f"`{rest[0]}`", given.command(*rest, *store).seconds, "s")


def python(given: Simulated) -> Figures:
    with given.memory(given.store) as memory:
        yield Figure("the first `objects`", 1000 * seconds(memory.objects), "ms")
        yield Figure("`changes`", 1000 * seconds(memory.changes), "ms")
        yield Figure("the first `ask`", 1000 * seconds(memory.ask, given.questions[0]), "ms")
        yield Figure("`ask`, median", median((seconds(memory.ask, question) for question in given.questions), 1000), "ms")
        yield Figure("the first `cloud`", 1000 * seconds(memory.cloud), "ms")


def networks(given: Simulated) -> Figures:
    with given.memory(given.store, engine="transvqa3d") as memory:
        yield Figure("an answer by transvqa3d, median", median((seconds(memory.ask, one) for one in given.questions[:11]), 1000), "ms")
    with given.memory(given.copy(given.store), period=0.0, captioner="network") as memory:
        start = memory.reach() or 0
        frames = [replace(state[0][0], stamp=start + 60 * SECOND * turn) for turn, state in enumerate(given.room.story(1, Lens(), 3), 1)]
        times = [seconds(step, memory, [frame]) for frame in frames]
        yield Figure("a step with one change and the network captioner, median", median(times[1:]), "s")
