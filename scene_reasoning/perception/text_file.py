"""Files of text vectors, each tied to the weights that gave them."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from scene_reasoning.files import atomic_write
from scene_reasoning.scene.frame import Array


@dataclass
class VectorFile:
    """One model's vectors, as kept in a file."""

    model: str
    fingerprint: str
    scale: float
    bias: float
    vectors: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "VectorFile":
        with path.open("rb") as stream, np.load(stream) as file:
            vectors = dict(zip(file["prompts"].tolist(), file["vectors"], strict=True))
            return cls(str(file["model"]), str(file["fingerprint"]), float(file["scale"]), float(file["bias"]), vectors)

    def write(self, path: Path) -> None:
        """Another process sees the old file or the new one, never a part."""
        with atomic_write(path) as draft, draft.open("wb") as file:
            np.savez_compressed(
                file,
                model=self.model,
                fingerprint=self.fingerprint,
                scale=self.scale,
                bias=self.bias,
                prompts=list(self.vectors),
                vectors=np.array(list(self.vectors.values()), np.float16),
            )


def read_cached(path: Path) -> VectorFile | None:
    """None if the file is absent or damaged, since it can be computed again."""
    try:
        return VectorFile.read(path)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error):
        return None
