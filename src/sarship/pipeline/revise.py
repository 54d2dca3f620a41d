"""Stored results, with what has been learnt since: structures, AIS and the analyst's review."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sarship.errors import SarshipError
from sarship.geography.layers import Layers
from sarship.pipeline.known import misplaced, with_structures
from sarship.results.collection import Results
from sarship.results.review import read_review, reviewed

if TYPE_CHECKING:
    from sarship.ais.reader import Feed


def revised(stored: Results, feed: Feed | None, layers: Layers, reviews: Sequence[Path]) -> Results:
    scenes = [with_structures(scene, layers.structures) for scene in stored.scenes]
    for file in reviews:
        scenes = reviewed(scenes, read_review(file), file)
    if feed:
        from sarship.ais.update import query_of, with_ais

        queries = {n: query for n, scene in enumerate(scenes) if (query := query_of(scene))}
        if not queries and any(scene.candidates for scene in scenes):
            raise SarshipError("these results have no time or no position, which AIS needs")
        for (n, query), reports in zip(
            queries.items(), feed.reports([*queries.values()]), strict=True
        ):
            scenes[n] = with_ais(scenes[n], reports, feed, query)
    return replace(stored, scenes=scenes, own_warnings=misplaced(layers, scenes))
