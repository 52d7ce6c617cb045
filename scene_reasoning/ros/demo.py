"""The demo: a simulated camera tours a room over real topics, and the real nodes caption, keep a watch, answer and give a goal."""

import math
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from std_msgs.msg import String
from tqdm import tqdm

from scene_reasoning import sim
from scene_reasoning.config import Settings, expanded
from scene_reasoning.errors import SceneReasoningError
from scene_reasoning.outputs.report import write_report
from scene_reasoning.ros.client import SpinningClient
from scene_reasoning.ros.messages import make_message
from scene_reasoning.ros.player import Player
from scene_reasoning.ros.sandbox import OWN_DOMAIN, sandbox
from scene_reasoning.scene.records import Stance

_WATCH, _WANTED = "Tell me if the bottle leaves the desk", "the teddy bear"
_QUESTIONS = (
    "Where is the red mug?",
    "Where was it before?",
    "What colour is the teapot?",
    "How many laptops are there?",
    "What happened to the backpack?",
    "Where is the bicycle?",
)


def demo(settings: Settings, store: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Each line that it has to say, for a program and for a person."""
    if store and any(expanded(store).glob("*")):
        raise SceneReasoningError(f"{store} is not empty, and a simulated room does not belong in a real memory. Name a new folder.")
    store = store or tempfile.mkdtemp(prefix="scene_reasoning_demo_")
    _note(f"Starting the three nodes in ROS domain {OWN_DOMAIN}, with the store {store}")
    with sandbox(settings.model_copy(update={"period": 0.0}), store) as (_, client):
        yield from _tours(client)
        yield from (_asked(client, question) for question in _QUESTIONS)
        yield _goal(client)
    _note(f"Ask your own questions with: {sys.argv[0]} ask --store {store}")
    page = write_report(store, expanded(store) / "report.html", settings, title="Demo")
    yield {"report": str(page)}, f"\nThe report, with pictures and a map, is at {page.as_uri()}"


def _tours(client: SpinningClient) -> Iterator[tuple[dict[str, Any], str]]:
    captions: list[str] = []
    client.node.create_subscription(String, "scene_reasoning/captions", lambda message: captions.append(message.data), 100)

    def next_caption() -> str:
        client.spin_until(lambda: captions, "a caption")
        return captions.pop(0)

    scenario, player, last, heard = sim.demo(), Player(client), 0, 0
    for number, visit in enumerate(scenario.visits, 1):
        frames = tqdm(scenario.frames(number - 1), f"Tour {number}", len(visit.shots), leave=False, disable=None, unit=" views")
        player.publish([item for frame in frames for item in sim.frame_messages(frame, make_message)])
        _note(f"\nTour {number} of {len(scenario.visits)} is done. Finding and naming what it saw...")
        snapshot = client.snapshot()
        labels = sorted(thing.label for thing in client.objects(snapshot))
        new = [next_caption() for change in client.changes(snapshot=snapshot) if change.snapshot > last]
        last = snapshot
        lines = new or ["Nothing changed." if number > 1 else f"I remember {len(labels)} objects: {', '.join(labels)}."]
        alerts = client.alerts(after=heard)
        heard = alerts[-1].id if alerts else heard
        lines = [*lines, *(f"ALERT: {alert.sentence}" for alert in alerts)]
        record = {"snapshot": snapshot, "objects": labels, "captions": new, "alerts": [alert.sentence for alert in alerts]}
        yield record, "\n".join(f"  {line}" for line in lines)
        if number == 1:
            yield _asked(client, _WATCH)


def _asked(client: SpinningClient, question: str) -> tuple[dict[str, Any], str]:
    answer = client.ask(question, conversation="demo")
    record = {"question": question, "status": answer.status, "answer": answer.answer or None, "sentence": answer.sentence}
    return record, f"\n> {question}\n  {answer.sentence}"


def _goal(client: SpinningClient) -> tuple[dict[str, Any], str]:
    """The pose that a robot would send to Nav2."""
    if not (goals := [found.approach for found in client.find(_WANTED) if found.approach.header.frame_id]):
        return {"find": _WANTED, "approach": None}, f"\n> find {_WANTED}\n  I know no way to it."
    place, turn = goals[0].pose.position, goals[0].pose.orientation
    goal = Stance((place.x, place.y, place.z), 2 * math.atan2(turn.z, turn.w))
    words = f"Go to x {place.x:.2f}, y {place.y:.2f} in the map, heading {math.degrees(goal.yaw):.0f} degrees."
    return {"find": _WANTED, "approach": goal.to_json()}, f"\n> find {_WANTED}\n  {words}"


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
