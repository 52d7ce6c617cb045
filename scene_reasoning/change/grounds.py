"""The keyframes by which objects are known. Without them, an object could never be found to have left."""

from scene_reasoning.perception.instances import Instance
from scene_reasoning.store.findings import Findings


def grounds(findings: Findings, at: int) -> set[int]:
    """Of the objects that are not gone at a snapshot."""
    bodies = (findings.body(thing.id, at) for thing in findings.objects(at) if thing.state != "gone")
    return {look.keyframe for body in bodies if body for look in Instance.unpack(body).looks}
