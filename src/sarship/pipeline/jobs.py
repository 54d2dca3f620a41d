"""One scene's search, as a thread or a Dask worker is handed it."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sarship.ais.query import Query
from sarship.detection.model import Model
from sarship.errors import SarshipError
from sarship.files import stamp
from sarship.imagery.readers import Source, name_of, open_scene
from sarship.imagery.scene import Overrides, Scene
from sarship.pipeline.process import process
from sarship.pipeline.settings import Settings
from sarship.results.scene import SceneResult
from sarship.storage.location import Disk


class Content(NamedTuple):
    """What a scene was read from, by which an archive knows it again."""

    names: list[str]
    """The input's own, without its ending, and for a zip that of the folder in it."""
    checksums: list[str]
    stamps: dict[str, str]

    @classmethod
    def of(cls, source: Source, scene: Scene) -> Content:
        files = sorted(scene.files, key=lambda file: file.path.name)
        own = Path(scene.name).name.removesuffix("manifest.safe") or Path(scene.name).parent.name
        inside = files[0].path.parts[:1] if own.lower().endswith(".zip") else ()
        names = [
            Path(Path(name).stem).stem if "SAFE" in name else Path(name).stem
            for name in (own, *inside)
        ]
        local = [Path(file.path) for file in files if isinstance(file.system, Disk)]
        local = local or ([source] if isinstance(source, Path) else [])
        stamps = {str(path.resolve()): stamp(path) for path in local}  # first, in case of a write
        return cls(names, [file.checksum() for file in files], stamps)


@dataclass(frozen=True, eq=False)
class Job:
    source: Source
    overrides: Overrides
    name: str
    """What its result calls it."""
    content: Content | None = None
    """If that is known without looking, as it is of a catalogue's products."""
    query: Query | None = None
    """The same."""

    @classmethod
    def of(cls, source: Source, overrides: Overrides) -> Job:
        if isinstance(source, Scene):
            source, own = source.origin
            overrides = replace(own, **{k: v for k, v in vars(overrides).items() if v is not None})
        return cls(source, overrides, name_of(source))

    def open(self) -> Scene:
        scene = open_scene(self.source, self.overrides)
        scene.name = self.name
        return scene


class Done(NamedTuple):
    result: SceneResult
    content: Content | None


type Outcome = Done | SarshipError


def attempt(
    job: Job,
    settings: Settings,
    with_content: bool,
    model: Model,
    pool: Executor,
    advance: Callable[[float], None],
) -> Outcome:
    """Whatever goes wrong in one scene must not cost an archive the rest."""
    try:
        with job.open() as scene, np.errstate(invalid="ignore"):
            content = job.content or (Content.of(job.source, scene) if with_content else None)
            return Done(process(scene, settings, model, pool, advance), content)
    except CancelledError:
        raise
    except SarshipError as error:
        return error if str(error).startswith(job.name) else SarshipError(f"{job.name}: {error}")
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"failed unexpectedly, with {error!r}"
        failure = SarshipError(f"{job.name}: {cause}")
        failure.__cause__ = error
        return failure
