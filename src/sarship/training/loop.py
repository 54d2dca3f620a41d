"""The training loop."""

import itertools
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from statistics import fmean

import msgspec
import torch
from torch import Tensor

from sarship.detection.model import ModelInfo
from sarship.errors import SarshipError
from sarship.evaluation.metrics import measure
from sarship.evaluation.plots import draw_log
from sarship.evaluation.predictions import predict
from sarship.evaluation.report import USUAL_MIN_SCORE
from sarship.files import files_under, replacing
from sarship.models.detector import Detector, Targets
from sarship.models.registry import build
from sarship.threads import core_count
from sarship.training.augmentation import Batches
from sarship.training.examples import examples_in
from sarship.training.export import CALIBRATION_CROPS, export
from sarship.training.inference import as_model
from sarship.training.learner import Learner, choose_device
from sarship.training.loaders import loaded
from sarship.training.mixture import with_chances
from sarship.training.recipe import Recipe
from sarship.training.run import LogRow, Run, load_tensors, save_tensors
from sarship.training.splits import training_and_validation
from sarship.training.verdict import Trained, judge
from sarship.versions import Versioned, decode_versioned

_STAGES = 20
_MAX_LOADERS = 12
_SECONDS_BETWEEN_CHECKPOINTS = 60
_MAX_VALIDATING_SHARE = 0.15


class _History(Versioned, frozen=True):
    seconds: float = 0.0
    log: list[LogRow] = msgspec.field(default_factory=list)


def start(recipe: Recipe, folder: Path, device: str | None = None) -> Training:
    if folder.is_file() or (folder.exists() and _has_work(Run(folder))):
        raise SarshipError(f"{folder}: already exists; add --resume, or choose another folder")
    training = Training(recipe, Run(folder), device)
    if recipe.init:
        training.adopt()
    training.save_checkpoint()
    with replacing(training.run.recipe) as draft:
        draft.write_bytes(recipe.as_toml())
    return training


def _has_work(run: Run) -> bool:
    """The recipe is written second, so a run that was killed before that has only a checkpoint."""
    return any(file != run.checkpoint for file in files_under(run.folder))


def resume(recipe: Recipe, folder: Path, device: str | None = None) -> Training:
    training = Training(recipe, Run(folder), device)
    training.load_checkpoint()
    return training


class Training:
    def __init__(self, recipe: Recipe, run: Run, device: str | None) -> None:
        if not (recipe.epochs or recipe.minutes):
            raise SarshipError("a run needs a budget in epochs or minutes")
        self.recipe, self.run, self.device = recipe, run, choose_device(device)
        self.data, self.validation = training_and_validation(recipe)
        torch.manual_seed(recipe.seed)
        detector = build(recipe.model, len(self.data.classes), recipe.design)
        self.info = ModelInfo(
            architecture=recipe.model,
            classes=self.data.classes,
            size_multiple=detector.size_multiple,
            test_time_augmentation=(
                detector.is_augmented
                if recipe.test_time_augmentation is None
                else recipe.test_time_augmentation
            ),
            image_size=recipe.image_size,
            min_score=USUAL_MIN_SCORE if recipe.min_score is None else recipe.min_score,
        )
        self.learner: Learner[Detector] = Learner(detector, recipe, self.device)
        self.examples = examples_in(self.data, self.info)
        # On a CPU, loader processes would only take cores from the model.
        self._workers = min(core_count() - 1, _MAX_LOADERS) if self.device.type == "cuda" else 0
        mixture = with_chances(self.examples, recipe, self.data.classes, self._workers)
        self.batches = Batches(*mixture, recipe)
        self.steps_per_epoch = max(1.0, len(self.examples) / recipe.batch_size)
        self.seconds = self._seconds_validating = 0.0
        self.log: list[LogRow] = []

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        epochs, minutes = self.recipe.epochs, self.recipe.minutes
        by_epochs = self.learner.steps / round(epochs * self.steps_per_epoch) if epochs else 0
        return min(1.0, max(by_epochs, self.seconds / 60 / minutes if minutes else 0))

    def adopt(self) -> None:
        for target in (self.learner.live, self.learner.average):
            target.load_state_dict(self._initial, strict=False)

    @cached_property
    def _initial(self) -> dict[str, Tensor]:
        """The weights of `init`, but for the layers that are sized for other classes."""
        source = Run.named(str(self.recipe.init))
        theirs, ours = source.load_weights()[0].state_dict(), self.learner.live.state_dict()
        shapes = [
            (d.width, d.min_channels)
            for d in (Recipe.load(source.recipe).design, self.recipe.design)
        ]
        if theirs.keys() != ours.keys() or shapes[0] != shapes[1]:
            raise SarshipError(f"{self.recipe.init}: is another network than the one to train")
        return {name: value for name, value in theirs.items() if value.shape == ours[name].shape}

    def stages(self, advance: Callable[[float], None] = lambda _: None) -> Iterator[LogRow]:
        """Train until the budget is spent, yielding each row of the log as it is made."""
        recent: list[dict[str, float]] = []
        batches = self._batches()
        began, saved_at = time.monotonic() - self.seconds, self.seconds
        advance(self.progress)
        while (before := self.progress) < 1:
            recent.append(self.learner.step(*next(batches), before))
            self.seconds = time.monotonic() - began
            advance(self.progress - before)
            ends_stage = int(self.progress * _STAGES) > int(before * _STAGES)
            if ends_stage:
                self._record(recent)
            if ends_stage or self.seconds > saved_at + _SECONDS_BETWEEN_CHECKPOINTS:
                self.save_checkpoint()
                saved_at = self.seconds
            if ends_stage:
                recent = []
                yield self.log[-1]

    def finish(self) -> Trained:
        """Train for what is left of the budget, draw the curves and export."""
        for _ in self.stages():
            pass
        draw_log(self.log, self.run.curves)
        export(self.run, self.run.model, crops=self.batches.pictures(CALIBRATION_CROPS))
        return judge(
            self.run.folder, self.recipe, self.validation, self.examples, self.learner.steps
        )

    def save_checkpoint(self) -> None:
        history = _History(seconds=self.seconds, log=self.log)
        save_tensors(self.run.checkpoint, self.learner.state_dict(), history)

    def load_checkpoint(self) -> None:
        state, header = load_tensors(self.run.checkpoint)
        history = decode_versioned(header, _History, self.run.checkpoint, msgspec.json.decode)
        try:
            self.learner.load_state_dict(self.learner.optimiser.completed(state, "optimiser"))
        except RuntimeError as error:
            raise SarshipError(f"{self.run.folder}: was trained on other classes") from error
        self.seconds, self.log = history.seconds, history.log

    def _batches(self) -> Iterator[tuple[Tensor, Targets]]:
        steps, workers = itertools.count(self.learner.steps), self._workers
        yield from loaded(self.batches, workers, sampler=steps, pin_memory=workers > 0)

    def _record(self, losses: list[dict[str, float]]) -> None:
        """Validate, log, and save the weights so far."""
        steps = self.learner.steps
        row = {"step": steps, "epoch": steps / self.steps_per_epoch, "minutes": self.seconds / 60}
        row |= {f"{name}_loss": fmean(step[name] for step in losses) for name in losses[0]}
        network = self._network()
        affordable = self._seconds_validating <= _MAX_VALIDATING_SHARE * self.seconds
        if any(image.labels for image in self.validation.images) and (
            affordable or self.progress == 1
        ):
            began = time.monotonic()
            row |= self._validate(network)
            self._seconds_validating += time.monotonic() - began
        self.log.append(row)
        self.run.save_log(self.log)
        self.run.save_weights(network, self.info)

    def _network(self) -> Detector:
        """As it is saved."""
        if not (self.recipe.init and self.recipe.keep_init):
            return self.learner.average
        network = deepcopy(self.learner.average)
        for name, weight in network.state_dict().items():
            if name in self._initial and weight.is_floating_point():
                weight.lerp_(self._initial[name].to(weight), self.recipe.keep_init)
        return network

    def _validate(self, network: Detector) -> LogRow:
        metrics = measure(self.validation, predict(self.validation, as_model(network, self.info)))
        if self.recipe.min_score is None and (best := metrics.curves[0.5].best_threshold()):
            self.info = msgspec.structs.replace(self.info, min_score=round(best, 3))
        return {f"val_{name}": metrics.average_precision[name] or 0 for name in ("AP50", "AP")}
