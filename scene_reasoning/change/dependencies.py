"""What the stored objects rest on: the keyframes that show them, and the model that embedded them."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from scene_reasoning.errors import StoreError
from scene_reasoning.perception.backends.pretrained import fingerprint_of, local_folder
from scene_reasoning.store.codecs import report_damage
from scene_reasoning.store.findings import Findings

if TYPE_CHECKING:
    from scene_reasoning.objects.instances import Instance


def unpacked_body(identity: int, data: bytes | None) -> "Instance | None":
    """None if it was pruned or is damaged."""
    from scene_reasoning.objects.instances import Instance

    try:
        return Instance.unpack(data) if data else None
    except Exception:  # Damage fails in zipfile, zlib or NumPy, each with errors of its own.
        report_damage(f"object {identity}")
        return None


def stored_bodies(findings: Findings, at: int, only: Collection[int] | None = None) -> "dict[int, Instance]":
    """The bodies of a snapshot's objects by their ids, without any that is damaged."""
    wanted = ((identity, data) for identity, data in findings.bodies(at).items() if only is None or identity in only)
    return {identity: body for identity, data in wanted if (body := unpacked_body(identity, data))}


def needed_keyframes(findings: Findings, at: int) -> set[int]:
    """The keyframes of the objects that are not gone at a snapshot. Without them, none could be found to have left."""
    present = {thing.id for thing in findings.objects(at) if thing.state != "gone"}
    return {one.keyframe for body in stored_bodies(findings, at, present).values() for one in body.detections}


class ModelCheck:
    """Stored embeddings mean nothing to another naming model. A copy of the same one under another name will do."""

    def __init__(self, findings: Findings, model: str) -> None:
        self._findings, self._model, self._passed = findings, model, False

    def verify(self) -> None:
        if self._passed or not (made := self._findings.naming_model()):
            return
        model, (name, fingerprint) = self._model, made
        named_alike = model == name and not Path(model).expanduser().is_dir()
        if not (named_alike or (local_folder(model) and fingerprint_of(model) == fingerprint)):
            raise StoreError(
                f"The objects in this store were learnt with the model {name}, and {model} is no local copy of those weights. "
                "Set naming_model to the first, or use another store."
            )
        self._passed = True

    def adopt(self) -> None:
        """Makes it the store's model, if that has none yet."""
        if not self._findings.naming_model():
            self._findings.adopt(self._model, fingerprint_of(self._model))
