"""A page of each model's worst misses and false alarms."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import jinja2
import numpy as np

from sarship.arrays import Floats
from sarship.boxes import XYXY, centres, iou, sizes
from sarship.datasets.labelled import LabelledImage
from sarship.evaluation.report import Report
from sarship.files import replacing
from sarship.imagery.scene import Scene
from sarship.imagery.stretch import for_the_eye
from sarship.imagery.windows import Window, rects_round

_WORST, _SIDE = 24, 192
_LABELLED, _FOUND = (132, 220, 61), (57, 92, 255)


class Mistake(NamedTuple):
    image: int
    box: Floats
    score: float
    """A false alarm's own. For a miss, the best that any box on it had."""


def write_mistakes(reports: Sequence[Report], path: Path) -> None:
    images, models = reports[0].dataset.images, []
    for report in reports:
        misses, alarms = mistakes_of(report)
        kinds = {"Misses": misses, "False alarms": alarms}
        models.append(
            {"name": report.model, "min_score": report.min_score}
            | {
                "kinds": {
                    k: (len(own), _cards(own[:_WORST], images, report)) for k, own in kinds.items()
                }
            }
        )
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    with replacing(path) as draft:
        draft.write_text(pages.get_template("mistakes.html").render(models=models), "utf-8")


def mistakes_of(report: Report) -> tuple[list[Mistake], list[Mistake]]:
    """The misses that it saw least of, and the false alarms that it was surest of, first."""
    misses, alarms = [], []
    for number, (image, found) in enumerate(zip(report.dataset.images, report.found, strict=True)):
        overlap, is_kept = iou(image.boxes, found.boxes), found.scores >= report.min_score
        scores = ((overlap >= 0.5) * found.scores).max(axis=1, initial=0)
        for label, box, score in zip(image.labels, image.boxes, scores.tolist(), strict=True):
            if score < report.min_score and not (label.crowd or label.difficult):
                misses.append(Mistake(number, box, score))
        wrong = found[is_kept & (overlap.max(axis=0, initial=0) < 0.5)]
        alarms += [
            Mistake(number, *pair) for pair in zip(wrong.boxes, wrong.scores.tolist(), strict=True)
        ]
    misses.sort(key=lambda miss: (miss.score, -sizes(miss.box).prod()))
    return misses, sorted(alarms, key=lambda alarm: -alarm.score)


def _cards(
    mistakes: list[Mistake], images: Sequence[LabelledImage], report: Report
) -> list[dict[str, object]]:
    by_image: dict[int, list[int]] = defaultdict(list)
    pictures: dict[int, str] = {}
    for place, mistake in enumerate(mistakes):
        by_image[mistake.image].append(place)
    for number, places in by_image.items():
        found = report.found[number]
        boxes = {
            _LABELLED: images[number].boxes,
            _FOUND: found.boxes[found.scores >= report.min_score],
        }
        with images[number].scene() as scene:
            pictures |= {place: _picture(scene, mistakes[place].box, boxes) for place in places}
    return [
        {
            "picture": pictures[place],
            "name": images[mistake.image].path.name,
            "score": mistake.score,
        }
        for place, mistake in enumerate(mistakes)
    ]


def _picture(scene: Scene, box: Floats, boxes: dict[tuple[int, int, int], XYXY]) -> str:
    half = max(float(sizes(box).max()), 32)
    (rect,) = rects_round(
        np.concatenate([centres(box) - half, centres(box) + half])[None], scene.shape
    )
    window = Window.of(scene.band, rect)
    zoom = _SIDE / max(window.amplitude.shape)
    grey = cv2.resize(for_the_eye(window.amplitude, window.level), None, fx=zoom, fy=zoom)
    picture = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    for colour, own in boxes.items():
        for corners in (window.local(own) * zoom).round().astype(int).tolist():
            cv2.rectangle(picture, corners[:2], corners[2:], colour)
    return base64.b64encode(cv2.imencode(".jpg", picture)[1].tobytes()).decode()
