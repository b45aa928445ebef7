"""The environment under which full clouds reach the next node, at camera rate.

The launch file and build/env.sh both apply it. Run as a module, it prints shell exports.
"""

import os
import shlex
import sys
from pathlib import Path

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_OWN_TRANSPORT = (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
# The nodes are the parallelism. Pools of their own would only fight over the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# glibc would map and unmap every cloud, and each of its pages would fault in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}


def environment(config_folder: Path) -> dict[str, str]:
    """The variables to add: those that the user has not set."""
    defaults = ONE_THREAD | _KEEP_MEMORY
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    own_profile = Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    if not own_profile and not any(name in os.environ for name in _OWN_TRANSPORT):
        added[_PROFILE] = str(config_folder / "fastdds.xml")
    return added


if __name__ == "__main__":
    for variable, text in environment(Path(sys.argv[1])).items():
        print(f"export {variable}={shlex.quote(text)}")
