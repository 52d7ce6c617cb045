"""The questions node alone."""

from running import client_of, started
from scene_reasoning_interfaces import srv
from wire import recording, write_bag

from scene_reasoning.config import Settings
from scene_reasoning.memory import SceneMemory
from scene_reasoning.sensors import read_frames


def test_requests_that_wait_for_a_snapshot_are_bounded_and_the_rest_refused_in_words(tmp_path):
    with SceneMemory(tmp_path / "store") as memory:
        memory.observe(next(read_frames(write_bag(tmp_path / "bag", recording()), Settings())))
    with started("node", "questions", "--ros-args", "-p", f"store:={tmp_path / 'store'}") as process, client_of(process, "/") as client:
        assert client.objects() == []
        service, replies = client.node.create_client(srv.GetObjects, "scene_reasoning/get_objects"), []
        client.node.create_timer(0.02, lambda: service.call_async(srv.GetObjects.Request(snapshot=1)).add_done_callback(replies.append))
        client.spin_until(lambda: replies, "a refusal")
        assert replies[0].result().message == "100 requests are waiting already. Ask again later."
