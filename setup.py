from pathlib import Path

from setuptools import find_packages, setup

NAME = "scene_reasoning"


def files(folder: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).iterdir() if path.is_file())


setup(
    name=NAME,
    version="0.3.0",
    description="Remembers what is where from RGB-D cameras, says what changed, and answers questions about both.",
    license="Apache-2.0",
    python_requires=">=3.10,<3.14",  # The bound of backports.zstd
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["data/*", "data/**/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files("launch")),
        (f"share/{NAME}/config", files("config")),
    ],
    install_requires=[
        "backports.zstd>=1",
        "dateparser>=1.2",
        "filelock>=3.12",
        "huggingface_hub>=1",
        "joblib>=1.4",
        "lz4>=4",
        "mcp>=2,<3",
        "numba>=0.60",
        "numpy>=1.26",
        "onnx>=1.16",
        "onnxruntime>=1.18",
        "opencv-python-headless>=4.9",
        "pillow>=10",
        "pydantic>=2.7,<3",
        "PyYAML>=5.4",
        "rosbags>=0.11,<0.12",
        "safetensors>=0.4",
        "scipy>=1.11",
        "sentencepiece>=0.2",
        "tokenizers>=0.22",
        "torch>=2.6.0a0",  # NVIDIA numbers its builds for the Jetson as pre-releases.
        "tqdm>=4.64",
        "transformers>=5.20,<6",
    ],
    extras_require={
        "train": ["accelerate>=1", "pycocoevalcap", "tensorboard", "trimesh"],
        "bench": ["open3d>=0.18", "psutil>=5.9"],
        "cluster": ["distributed>=2024.8"],
        "dev": ["distributed", "mypy", "playwright", "psutil", "pytest", "ruff", "types-PyYAML"],
    },
    entry_points={"console_scripts": ["scene-reasoning = scene_reasoning.cli:main"]},
    zip_safe=False,
)
