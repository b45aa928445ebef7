"""Imports run one way, and only nodes/ knows of ROS."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "rgbd_face_ros"
LAYERS = """errors jit frame limits settings geometry detect canonical recognize methods gallery
    recognizer pipeline enrolment simulate sources evaluate msg srv action nodes cli"""
ROS = ("rclpy", "launch", "message_filters", "cv_bridge", "ament", "rcl_", "builtin_interfaces")


def imports():
    """The layer of each file, the file, and each module that it imports, wherever in it."""
    for file in sorted(PACKAGE.rglob("*.py")):
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from ((layer, file.name, f"{node.module}.{each.name}") for each in node.names)
            elif isinstance(node, ast.Import):
                yield from ((layer, file.name, each.name) for each in node.names)


def test_a_layer_imports_only_from_those_before_it():
    rank = LAYERS.split().index
    own = [each for each in imports() if each[2].startswith("rgbd_face_ros.")]
    assert len(own) > 100
    assert [each for each in own if rank(each[2].split(".")[1]) > rank(each[0])] == []


def test_only_nodes_import_ros():
    generated = tuple(f"rgbd_face_ros.{kind}." for kind in ("msg", "srv", "action"))
    layers = {
        layer
        for layer, _, module in imports()
        if module.startswith(ROS + generated) or "_msgs" in module.split(".")[0]
    }
    assert layers == {"nodes"}
