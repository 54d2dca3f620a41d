import onnx
import pytest

from sarship import SarshipError, detect
from sarship.detection.model import SHIPPED, load_model
from sarship.training.run import Run
from tests.helpers import assert_finds


@pytest.mark.parametrize(
    ("metadata", "message"),
    [({}, "not made by"), ({"sarship": '{"format_version": 99, "new": 1}'}, "newer sarship")],
)
def test_foreign_models_are_refused(metadata, message, tmp_path):
    graph = onnx.load(SHIPPED / "default/model.onnx")
    onnx.helper.set_model_props(graph, metadata)
    onnx.save(graph, tmp_path / "a.onnx")
    with pytest.raises(SarshipError, match=message):
        load_model(tmp_path / "a.onnx")


def test_a_file_that_is_no_model(tmp_path):
    (tmp_path / "a.onnx").write_text("hello")
    with pytest.raises(SarshipError, match=r"a\.onnx"):
        load_model(tmp_path / "a.onnx")


def test_the_shipped_graph_is_int8_and_made_from_the_shipped_weights():
    graph = onnx.load(SHIPPED / "default/model.onnx").graph
    assert sum(tensor.data_type == onnx.TensorProto.INT8 for tensor in graph.initializer) > 15
    assert load_model().info == Run.named("default").load_weights()[1]


def test_csef_net_is_shipped_with_its_figures_and_finds_ships(scene, amplitude):
    info = load_model("csef-net").info
    assert info == Run.named("csef-net").load_weights()[1] and "SSDD AP50" in info.figures
    assert_finds(detect(amplitude, model="csef-net", pixel_size=10), scene.ships)
