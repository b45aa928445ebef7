"""The environment under which full clouds reach the next node, at camera rate.

The launch file and build/env.sh both apply it. Run as a module, it prints shell exports.
"""

import filecmp
import os
import shlex
import sys
from pathlib import Path

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_LOCAL = "fastdds.xml"
_OWN_TRANSPORT = (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
# The nodes are the parallelism. Pools of their own would only fight over the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# glibc would map and unmap every cloud, and each of its pages would fault in again.
KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_ARENA_MAX": "1",  # a thread's own arena unmaps an empty heap whatever the threshold
}


def environment(config_folder: Path, across_link: bool = False) -> dict[str, str]:
    """The variables to add: those that the user has not set.

    `across_link` is for a node that sends faces to another host.
    """
    defaults = ONE_THREAD | KEEP_MEMORY
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    chosen = {name: os.environ[name] for name in _OWN_TRANSPORT if name in os.environ}
    if _is_ours(chosen.get(_PROFILE, ""), config_folder):  # build/env.sh has set it
        del chosen[_PROFILE]
    if not chosen and not Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():
        added[_PROFILE] = str(config_folder / ("fastdds_link.xml" if across_link else _LOCAL))
    return added


def _is_ours(profile: str, config_folder: Path) -> bool:
    return os.path.isfile(profile) and filecmp.cmp(profile, config_folder / _LOCAL, shallow=False)


if __name__ == "__main__":
    for variable, text in environment(Path(sys.argv[1])).items():
        print(f"export {variable}={shlex.quote(text)}")
