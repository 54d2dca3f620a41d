"""Put a finished run into the package, under its network's name, with what it scores.

usage: python tools/ship_model.py RUN SSDD

The graph is int8 if that costs little on a tenth of the training split. Float matrices are stored
in half precision, which keeps the wheel small.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from msgspec.structs import replace

from sarship import evaluate
from sarship.detection.model import SHIPPED, load_model
from sarship.evaluation.metrics import measure
from sarship.evaluation.predictions import predict
from sarship.training.augmentation import Batches
from sarship.training.examples import examples_in
from sarship.training.export import CALIBRATION_CROPS, quantised, save_graph
from sarship.training.mixture import with_chances
from sarship.training.recipe import Recipe
from sarship.training.run import Run, save_tensors
from sarship.training.splits import training_and_validation

FIGURES = {
    "SSDD AP50": ("test", "AP50"),
    "SSDD AP": ("test", "AP"),
    "SSDD F1": ("test", "F1@0.5"),
    "SSDD F1 at IoU 0.75": ("test", "F1@0.75"),
    "SSDD inshore AP50": ("test_inshore", "AP50"),
}
MOST_LOST = {"AP50": 0.003, "AP": 0.01}
"""AP50 alone is nearly full on images that were trained on, and misses looser boxes."""


def main(source: Run, ssdd: Path) -> None:
    (detector, info), recipe = source.load_weights(), Recipe.load(source.recipe)
    (shipped := Run(SHIPPED / info.architecture)).folder.mkdir(exist_ok=True)
    folders = {name: Path(f).name for name in ("init", "land") if (f := getattr(recipe, name))}
    shipped.recipe.write_bytes(recipe.changed(dataset="SSDD", **folders).as_toml())

    graph = onnx.load(source.model)
    if not detector.exports_int8:
        graph = in_int8_if_as_good(graph, source, ssdd)
    save_graph(graph := halved(graph), info, shipped.model)

    reports = {s: evaluate(ssdd, shipped.model, split=s) for s in ("test", "test_inshore")}
    figures = {name: round(100 * reports[s][key], 1) for name, (s, key) in FIGURES.items()}
    save_graph(graph, info := replace(info, figures=figures), shipped.model)
    weights = {name: w.half() if w.ndim > 1 else w for name, w in detector.state_dict().items()}
    save_tensors(shipped.weights, weights, info)
    print(figures)


def halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime casts the matrices back once, as it loads them."""
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) == 4:
            name, half = weight.name, onnx.numpy_helper.to_array(weight).astype("f2")
            weight.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model


def in_int8_if_as_good(graph: onnx.ModelProto, source: Run, ssdd: Path) -> onnx.ModelProto:
    (detector, info), recipe = source.load_weights(), Recipe(dataset=str(ssdd))
    data, tenth = training_and_validation(recipe)
    batches = Batches(*with_chances(examples_in(data, info), recipe, info.classes), recipe)
    small = quantised(detector, batches.pictures(CALIBRATION_CROPS))

    def score(candidate: onnx.ModelProto) -> dict[str, float]:
        with TemporaryDirectory() as folder:
            save_graph(candidate, info, path := Path(folder, "model.onnx"))
            return measure(tenth, predict(tenth, load_model(path))).average_precision

    in_float32, in_int8 = score(graph), score(small)
    for name in MOST_LOST:
        print(f"{name}: {in_float32[name]:.2%} in float32, and {in_int8[name]:.2%} in int8")
    is_as_good = all(in_float32[name] - in_int8[name] < most for name, most in MOST_LOST.items())
    return small if is_as_good else graph


if __name__ == "__main__":
    main(Run.named(sys.argv[1]), Path(sys.argv[2]))
