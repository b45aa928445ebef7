"""Replay a bag through the graph, dropping no frame, and exit at its end.

It takes every argument of recognize.launch.py.
"""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag to replay."),
            DeclareLaunchArgument("lockstep", default_value="true", description="Drop no frame."),
            IncludeLaunchDescription(
                str(Path(__file__).with_name("recognize.launch.py")),
                launch_arguments={"exit_at_end": "true"}.items(),
            ),
        ]
    )
