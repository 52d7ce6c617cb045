"""One training loop for every network: any device, several processes, checkpoints and TensorBoard."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, Literal

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import set_seed
from pydantic import Field, PositiveFloat, PositiveInt
from torch.utils.data import DataLoader
from tqdm import tqdm

from scene_reasoning.errors import ModelError, SettingsError
from scene_reasoning.files import atomic_write
from scene_reasoning.process import has_bfloat16, reuse_memory
from scene_reasoning.training.recipes import Section

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"


class Schedule(Section):
    """How one stage is trained, with AdamW."""

    epochs: int = Field(default=10, ge=1)
    batch: int = Field(default=32, ge=1, description="For each process")
    rate: float = Field(default=1e-3, gt=0)
    rates: dict[str, PositiveFloat] = Field(default={}, description="Other rates, for the parameters whose names start with a key")
    weight_decay: float = Field(default=0.0, ge=0)
    decay: Literal["none", "cosine", "step"] = Field(default="cosine", description="Cosine also warms up")
    step: tuple[PositiveInt, PositiveFloat] = Field(default=(10, 0.5), description="For step decay: after so many epochs, this factor")
    clip: float = Field(default=1.0, gt=0, description="The longest gradient")
    mixed: bool = Field(default=True, description="Mixed precision, on CUDA and on processors with bfloat16")
    workers: int = Field(default=0, ge=0, description="Processes that load data")
    seed: int = Field(default=0, ge=0)

    def factor(self, step: int, steps_an_epoch: int) -> float:
        done = step / (self.epochs * steps_an_epoch)
        if self.decay == "cosine":
            return min(0.02 + done / 0.05, (1 + math.cos(math.pi * done)) / 2)
        return self.step[1] ** (step // steps_an_epoch // self.step[0]) if self.decay == "step" else 1.0


def fit(
    network: torch.nn.Module, train: Any, valid: Any, collate: Callable[[list[Any]], Any], schedule: Schedule, output: Path
) -> dict[str, float] | None:
    """Trains, or resumes, and leaves `network` on the CPU as it was after its best epoch.

    `network(batch)` returns scalars, among them "loss". The best epoch has the highest "score" on `valid`, or else the lowest loss.
    Returns that epoch's figures in the main process, and None in the others.
    """
    reuse_memory()
    cuda = torch.cuda.is_available()
    bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False) if cuda else has_bfloat16()
    half = "bf16" if bfloat16 else "fp16" if cuda else "no"
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)
    accelerator = Accelerator(
        cpu=not cuda, mixed_precision=half if schedule.mixed else "no", log_with="tensorboard", project_dir=output, kwargs_handlers=[unused]
    )
    accelerator.init_trackers("tensorboard")
    order = torch.Generator()
    model, optimizer, batches, checks = accelerator.prepare(
        network,
        torch.optim.AdamW(_groups(network, schedule), weight_decay=schedule.weight_decay, fused=True),
        DataLoader(train, schedule.batch, shuffle=True, generator=order, collate_fn=collate, num_workers=schedule.workers),
        DataLoader(valid, schedule.batch, collate_fn=collate, num_workers=schedule.workers),
    )
    state = _resume(output / CHECKPOINT, network, optimizer, schedule, len(batches))
    for epoch in range(state["epoch"], schedule.epochs):
        # Each epoch has its own seed, so that a resumed run equals an undisturbed one.
        order.manual_seed(schedule.seed * 10_000 + epoch)
        batches.set_epoch(epoch)
        set_seed((schedule.seed * 10_000 + epoch) * 256 % 2**32, device_specific=True)
        model.train()
        bar = tqdm(batches, f"Epoch {epoch + 1}/{schedule.epochs}", leave=False, disable=None if accelerator.is_main_process else True)
        for step, batch in enumerate(bar, epoch * len(batches)):
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * schedule.factor(step, len(batches))
            figures = model(batch)
            accelerator.backward(figures["loss"])
            accelerator.clip_grad_norm_(model.parameters(), schedule.clip)
            optimizer.step()
            optimizer.zero_grad()
            if step % 20 == 0:
                accelerator.log({f"train/{name}": value.item() for name, value in figures.items()}, step)
                bar.set_postfix(loss=figures["loss"].item())
        means = _validate(model, checks, accelerator) | {"epoch": epoch + 1}
        if not math.isfinite(means["loss"]):
            raise ModelError(f"Training diverged in epoch {epoch + 1}. Lower schedule.rate, and name a new output folder.")
        accelerator.log({f"valid/{name}": value for name, value in means.items()}, (epoch + 1) * len(batches))
        if state["figures"] is None or _merit(means) >= _merit(state["figures"]):
            state |= {"figures": means, "best": {name: value.cpu().clone() for name, value in network.state_dict().items()}}
        if accelerator.is_main_process:
            tqdm.write(", ".join(f"{name} {value:.4g}" for name, value in means.items()))
            state |= {"epoch": epoch + 1, "network": network.state_dict(), "optimizer": optimizer.state_dict()}
            with atomic_write(output / CHECKPOINT) as draft:
                torch.save(state, draft)
    accelerator.unwrap_model(model, keep_fp32_wrapper=False).cpu().eval().load_state_dict(state["best"])
    for tracker in accelerator.trackers:
        tracker.finish()
    accelerator.wait_for_everyone()
    return dict(state["figures"]) if accelerator.is_main_process else None


def _groups(network: torch.nn.Module, schedule: Schedule) -> list[dict[str, Any]]:
    parts = [name for name, _ in network.named_parameters()]
    if unused := [start for start in schedule.rates if not any(name.startswith(start) for name in parts)]:
        log.warning("No parameter's name starts with %s, so that entry of schedule.rates does nothing.", unused[0])
    rates: dict[float, list[torch.Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            rate = next((rate for start, rate in schedule.rates.items() if name.startswith(start)), schedule.rate)
            rates.setdefault(rate, []).append(parameter)
    return [{"params": parameters, "peak": rate} for rate, parameters in rates.items()]


def _resume(path: Path, network: torch.nn.Module, optimizer: Any, schedule: Schedule, steps: int) -> dict[str, Any]:
    shapes = {name: list(value.shape) for name, value in network.state_dict().items()}
    run = {"schedule": schedule.model_dump(exclude={"epochs", "workers"}), "steps": steps, "shapes": shapes}
    if not path.exists():
        return {"run": run, "epoch": 0, "figures": None}
    try:
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, UnpicklingError):
        raise SettingsError(f"{path} is damaged. Delete it to start again, or name another output folder.") from None
    if state["run"] != run:
        raise SettingsError(f"{path} is from a run with another network, schedule or amount of data. Name another output folder.")
    network.load_state_dict(state["network"])
    optimizer.load_state_dict(state["optimizer"])
    return state


@torch.no_grad()
def _validate(model: torch.nn.Module, batches: Iterable[Any], accelerator: Accelerator) -> dict[str, float]:
    model.eval()
    rows = [model(batch) for batch in batches]
    means = {name: torch.stack([row[name].float() for row in rows]).mean() for name in rows[0]}
    return {name: accelerator.reduce(value, "mean").item() for name, value in means.items()}


def _merit(figures: Mapping[str, float]) -> float:
    return figures.get("score", -figures["loss"])
