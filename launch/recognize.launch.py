"""The whole graph, from a camera to /face_identity."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.nodes import transport
from rgbd_face_ros.nodes.main import NODES
from rgbd_face_ros.settings import yaml_file
from rgbd_face_ros.settings.graph import PRESETS, GraphSettings

PACKAGE = "rgbd_face_ros"
CONFIG = Path(get_package_share_directory(PACKAGE), "config")
# Each graph setting is an argument too. Left empty, the parameter file or the node decides.
SETTINGS = GraphSettings.declarations()
KINDS = {key: type(each.default) for key, each in SETTINGS.items()} | {"use_sim_time": bool}
ARGUMENTS = {
    "params_file": ("default", "A parameter file, or default, sparse_paper or pca_svm."),
    "namespace": ("", "For all nodes and topics."),
    "nodes": (",".join(NODES), "Which nodes run on this host, or pipeline for all in one process."),
    "rviz": ("false", "Open RViz."),
    "use_sim_time": ("", "Take the time from /clock."),
    **{key: ("", each.metadata["help"]) for key, each in SETTINGS.items()},
}


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=processes)])


def processes(context: LaunchContext) -> list[Node]:
    """Arguments are checked here: one line now is better than four nodes that cannot start."""
    given = context.launch_configurations
    params_file = yaml_file.locate(given["params_file"])
    _, graph = yaml_file.load_all(params_file)
    overrides = {
        key: ParameterValue(LaunchConfiguration(key), value_type=kind)
        for key, kind in KINDS.items()
        if given[key]
    }
    graph = graph.updated(
        {key: value.evaluate(context) for key, value in overrides.items() if key in SETTINGS}
    )
    executables = given["nodes"].replace(",", " ").split()
    if not executables or not set(executables) <= {*NODES, "pipeline"}:
        raise InputError(
            f"nodes is {given['nodes']!r}. Give pipeline, or some of {', '.join(NODES)}."
        )

    at_exit = {"on_exit": finish} if graph.exit_at_end else {"respawn": True, "respawn_delay": 0.2}
    leaves_host = {one for one, then in pairwise(list(NODES)[1:]) if then not in executables}
    nodes = [
        Node(
            package=PACKAGE,
            executable=executable,
            namespace=given["namespace"],
            parameters=[params_file, overrides] if overrides else [params_file],
            additional_env=transport.environment(CONFIG, across_link=executable in leaves_host),
            output="screen",
            **at_exit,
        )
        for executable in executables
    ]
    frame = given["frame_id"] or PRESETS.get(graph.camera, graph).frame_id
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=["-d", str(CONFIG / "faces.rviz"), "-f", frame],
        condition=IfCondition(given["rviz"]),
    )
    return [rviz, *nodes]


def finish(exited: Any, context: LaunchContext) -> Shutdown | None:
    """Only an exception gives `ros2 launch` an exit status other than 0."""
    if context.is_shutdown:
        return None
    if exited.returncode:
        raise InputError(f"The replay failed in {exited.process_name}. The cause is logged above.")
    return Shutdown(reason="the replay has ended")
