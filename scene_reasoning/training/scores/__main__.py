"""python -m scene_reasoning.training.scores FOLDER --assets DIR --group NAME SCENE... [--group ...]"""

import argparse
from pathlib import Path

from scene_reasoning.sim.assets import read_catalog
from scene_reasoning.training.scores.recipe import STAGES, Recipe
from scene_reasoning.training.scores.scenes import LabelledScene, Recorded, Simulated


def main() -> None:
    parser = argparse.ArgumentParser(description="Refit the object map's scores. A second run goes on where the first stopped.")
    parser.add_argument("folder", type=Path, help="Where the work and the results are kept")
    parser.add_argument("--assets", type=Path, help="A catalogue of textured models for the simulated scenes")
    parser.add_argument("--seeds", type=int, default=72, help="How many simulated scenes (default: 72)")
    parser.add_argument(
        "--group", nargs="+", action="append", default=[], help="A name, and labelled recordings that share a room or objects"
    )
    options = parser.parse_args()
    assets = read_catalog(options.assets) if options.assets else []
    scenes: list[LabelledScene] = [Simulated(seed, assets) for seed in range(options.seeds)]
    scenes += [Recorded(Path(folder), name) for name, *folders in options.group for folder in folders]
    recipe = Recipe(options.folder, scenes)
    for stage, designs in STAGES.items():
        print(f"Fitting {', '.join(designs)}", flush=True)
        recipe.fit(stage)
    print(f"Fitted to all: {recipe.scores}")
    for name, *_ in options.group:
        print(f"Fitted without {name}: {recipe.leave_out(name)}")


if __name__ == "__main__":
    main()
