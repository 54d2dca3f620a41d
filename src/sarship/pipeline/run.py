"""A whole job. The command line, Python, `watch` and Dask all come through here."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sarship.ais.query import Query
from sarship.detection.model import Model
from sarship.errors import SarshipError
from sarship.pipeline.execution import Outcomes, run_on_threads
from sarship.pipeline.jobs import Done, Job
from sarship.pipeline.settings import Settings
from sarship.results.collection import Failure, Results
from sarship.results.scene import SceneResult
from sarship.threads import pool

if TYPE_CHECKING:
    import polars as pl

    from sarship.ais.reader import Feed
    from sarship.pipeline.archive import Archive

_SCENES_ASKED_AT_ONCE = 8


@dataclass
class Run:
    settings: Settings
    model: Model
    feed: Feed | None = None
    archive: Archive | None = None
    scheduler: str | None = None
    progress: Callable[[float], None] = lambda _: None
    on_error: Callable[[SarshipError], None] | None = None
    failures: list[Failure] = field(default_factory=list)

    def __call__(self, jobs: Sequence[Job]) -> Results:
        """The jobs' results in their order, without those that failed."""
        checksums = (
            self.archive.ais_checksums(self.feed.paths) if self.archive and self.feed else {}
        )
        files = {job: file for job in jobs if self.archive and (file := self.archive.finished(job))}
        self.progress(len(files) / max(1, len(jobs)))
        results: dict[Job, SceneResult] = {}
        with pool(_SCENES_ASKED_AT_ONCE) as helpers:
            waiting = [job for job in jobs if job not in files]
            queries = self._queries(waiting, helpers) if self.feed else {}
            # While the first scenes are searched.
            reports = helpers.submit(self._read_ais, queries, checksums)
            if self.archive:
                helpers.submit(import_module, "polars")
            waiting = [job for job in waiting if job in queries or not self.feed]
            for job, done in self._searched(waiting, 1 / max(1, len(jobs))):
                result = self._with_layers(done.result)
                if self.feed:
                    result = self._with_ais(result, reports.result()[job], queries[job])
                if self.archive and done.content:
                    files[job] = self._store(job, result, done, checksums)
                else:
                    results[job] = result
            self._bring_up_to_date(reports.result(), checksums)
        if self.archive:
            kept = dict.fromkeys(
                files[job] for job in jobs if files.get(job) in self.archive.entries
            )
            return self._results([self.archive.entries[file].scene for file in kept])
        return self._results([results[job] for job in jobs if job in results])

    def _searched(self, jobs: list[Job], share: float) -> Any:
        with closing(self._outcomes(jobs, lambda done: self.progress(done * share))) as outcomes:
            try:
                for job, outcome in outcomes:
                    if isinstance(outcome, Done):
                        yield job, outcome
                    else:
                        self._fail(job.name, outcome)
            except SarshipError as error:  # the cluster is lost, but what it finished is not
                self._fail(str(self.scheduler), error)

    def _outcomes(self, jobs: list[Job], advance: Callable[[float], None]) -> Outcomes:
        if not (self.scheduler and jobs):
            return run_on_threads(jobs, self.settings, bool(self.archive), self.model, advance)
        from sarship.pipeline.cluster import run_on_cluster

        return run_on_cluster(self.scheduler, jobs, self.settings, bool(self.archive), advance)

    def _fail(self, source: str, error: SarshipError) -> None:
        if self.on_error is None:
            raise error
        self.failures.append(Failure(source, str(error).removeprefix(source).lstrip(": ")))
        self.on_error(error)

    def _queries(self, jobs: list[Job], helpers: Executor) -> dict[Job, Query]:
        """Every scene is asked where and when it is first, so that AIS is read only once."""

        def ask(job: Job) -> Query:
            with job.open() as scene:
                return Query.of(
                    job.name, scene.geolocation if scene.pixel_size else None, scene.time
                )

        queries = {}
        for job, asked in [(job, job.query or helpers.submit(ask, job)) for job in jobs]:
            try:
                queries[job] = asked if isinstance(asked, Query) else asked.result()
            except SarshipError as error:
                self._fail(job.name, error)
        return queries

    def _read_ais(
        self, queries: dict[Job, Query], checksums: dict[str, str]
    ) -> dict[Any, pl.DataFrame]:
        """By job, and by file for stored scenes, which need only the AIS that is new to them."""
        if not self.feed:
            return {}
        from sarship.ais.update import query_of

        stale = {}
        unread: set[str] | None = None if queries else set()
        for file, entry in list(self.archive.entries.items()) if self.archive else []:
            new = {name for name, own in checksums.items() if entry.provenance.ais.get(name) != own}
            if (new or self.feed.has_tables) and (query := query_of(entry.scene)):
                stale[file] = query
                unread = unread if unread is None else unread | new
        wanted: dict[Any, Query] = {**queries, **stale}
        only = None if self.feed.has_tables else unread
        return dict(zip(wanted, self.feed.reports(list(wanted.values()), only), strict=True))

    def _with_layers(self, scene: SceneResult) -> SceneResult:
        if not self.settings.layers.structures:
            return scene
        from sarship.pipeline.known import with_structures

        return with_structures(scene, self.settings.layers.structures)

    def _with_ais(self, scene: SceneResult, reports: pl.DataFrame, query: Query) -> SceneResult:
        from sarship.ais.update import with_ais

        assert self.feed
        return with_ais(scene, reports, self.feed, query)

    def _store(self, job: Job, result: SceneResult, done: Done, checksums: dict[str, str]) -> Path:
        from sarship.pipeline.format1 import with_its_ais

        assert self.archive and done.content
        if earlier := self.archive.earlier(job):
            result = with_its_ais(result, earlier)
        return self.archive.add(job, result, done.content, checksums)

    def _bring_up_to_date(
        self, reports: dict[Any, pl.DataFrame], checksums: dict[str, str]
    ) -> None:
        """Every stored scene, whether or not it is among this job's inputs."""
        for file, entry in list(self.archive.entries.items()) if self.archive else []:
            assert self.archive
            scene = self._with_layers(entry.scene)
            if file in reports and scene.was_stored:
                from sarship.ais.update import query_of

                scene = self._with_ais(scene, reports[file], query_of(scene))  # type: ignore[arg-type]
            self.archive.update(file, scene, checksums)

    def _results(self, scenes: list[SceneResult]) -> Results:
        if not self.settings.layers.by_name:
            return Results(scenes, self.failures)
        from sarship.pipeline.known import misplaced

        return Results(scenes, self.failures, own_warnings=misplaced(self.settings.layers, scenes))
