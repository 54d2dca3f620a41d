"""What `detect` and `demo` say when they end."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sarship.cli.printing import counted, print_table

if TYPE_CHECKING:
    from sarship.pipeline.ships import Ships

_SCENES_LISTED, _NOTES_LISTED, _SHIPS_LISTED = 5, 12, 10


def summarise(
    ships: Ships,
    outputs: Sequence[Path],
    seconds: float,
    lists_ships: bool = False,
    is_resumed: bool = False,
) -> None:
    if len(ships.scenes) <= _SCENES_LISTED:
        for scene in ships.scenes:
            size = f"{scene.shape[1]:,} × {scene.shape[0]:,} pixels"
            print(f"{scene.source}: {counted(scene.ships, 'ship')} in {size}")
            for note in scene.remarks():
                print(f"  {note}")
    else:
        notes = Counter(note for scene in ships.scenes for note in scene.notes)
        for note, count in notes.most_common(_NOTES_LISTED):
            print(f"{counted(count, 'scene')}: {note}")
    for warning in ships.warnings:
        print(f"Warning: {warning}")
    if ships and lists_ships:
        _print_best(ships)
    if any(scene.unseen is not None for scene in ships.scenes):
        statuses = Counter(ship.ais_status for ship in ships if ship.is_ship)
        counts = ", ".join(f"{statuses[name]:,} {name}" for name in ("matched", "dark", "unknown"))
        print(
            f"AIS: {counts}; {counted(len(ships.unseen), 'AIS ship')} that the radar did not find"
        )
        if statuses["dark"] and not all(scene.knows_structures for scene in ships.scenes):
            print("Without --ignore, a dark target may be a platform or a lone turbine.")
    if alongside := sum(bool(ship.alongside) for ship in ships if ship.is_ship):
        print(f"{counted(alongside, 'target')} alongside another hull")
    if reviews := Counter(ship.review for ship in ships if ship.review):
        print(
            "Review: " + ", ".join(f"{count:,} {name}" for name, count in sorted(reviews.items()))
        )
    if is_resumed and (stored := sum(scene.was_stored for scene in ships.scenes)):
        print(f"{counted(stored, 'scene')} already done, and not searched again")
    total = sum(scene.ships for scene in ships.scenes)
    found = f"{counted(total, 'ship')} in {counted(len(ships.scenes), 'scene')}"
    saved = f"written to {', '.join(map(str, outputs))}" if outputs else "add -o FILE to save them"
    failed = f"; {counted(len(ships.failures), 'input')} failed" * bool(ships.failures)
    print(f"{found}, {seconds:.1f} s{failed}" + f"; {saved}" * (lists_ships or bool(outputs)))


def _print_best(ships: Ships) -> None:
    best = [ship.as_dict() for ship in sorted(ships, key=lambda s: -s.score)[:_SHIPS_LISTED]]
    formats = {"class": "", "score": ".2f", "row": ".0f", "col": ".0f", "lon": ".5f", "lat": ".5f"}
    formats |= {"length_m": ".0f", "axis_deg": ".0f", "ais_status": "", "mmsi": "", "rejected": ""}
    formats |= {"alongside": ""} if any(row["alongside"] for row in best) else {}
    names = [name for name in formats if any(row[name] is not None for row in best)]
    rows = [["" if row[n] is None else format(row[n], formats[n]) for n in names] for row in best]
    print_table([names, *rows])
