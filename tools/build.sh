#!/usr/bin/env bash
# Set up build/: a virtual environment, ROS if none is sourced, this package, and build/env.sh.
set -eo pipefail
cd "$(dirname "$0")/.."
source tools/venv.sh
root=$PWD venv=$PWD/build/venv
PYTHON=${PYTHON:-python3}
mkdir -p build

# Prints sourced, wheels or none. Inside build/env.sh, the earlier choice stands.
choose_ros() {
  if [[ $VIRTUAL_ENV == "$venv" && -f build/ros ]]; then
    cat build/ros
  elif [[ -n $AMENT_PREFIX_PATH ]] && "$PYTHON" -c 'import rclpy' 2>/dev/null; then
    echo sourced
  elif [[ $(uname -sm) == "Linux x86_64" ]] &&
    "$PYTHON" -c 'import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 13))'; then
    echo wheels
  else
    echo none
  fi
}

ask() { "$venv/bin/python" -c "import site, sysconfig, numpy; print($1)"; }

# The wheels' CMake files name two include folders of the machine that built them.
repair_wheels() {
  sed -i -E -e "s#/opt/python/[^;\"]*/numpy/_?core/include#$(ask 'numpy.get_include()')#" \
    -e "s#/opt/python/[^;\"]*/include/python3[.0-9]*#$(ask 'sysconfig.get_path("include")')#" \
    "$venv"/share/*/cmake/*_pyExport.cmake
}

prepend() { printf 'export %s=%q"${%s:+:$%s}"\n' "$1" "$2" "$1" "$1"; }

write_environment() {
  echo "# Made by \`make build\`. Source it from bash or zsh."
  printf 'source %q\n' "$venv/bin/activate"
  if [[ $ros == wheels ]]; then
    prepend AMENT_PREFIX_PATH "$venv"
    prepend CMAKE_PREFIX_PATH "$venv"
    # Setting the path here spares every Python process the restart with which the wheels set it.
    prepend LD_LIBRARY_PATH "$venv/lib$(printf ':%s' "$venv"/lib/python*/site-packages/ros_*.libs)"
    echo 'export _ROS_WHEELS_BOOTSTRAP_COMPLETE=1 ROS_VERSION=2 ROS_DISTRO=jazzy'
  elif [[ $ros == sourced ]]; then
    for name in AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH; do
      [[ -z ${!name} ]] || printf '[ -n "${%s:-}" ] || export %s=%q\n' $name $name "${!name}"
    done
  fi
  if [[ $ros != none ]]; then
    prepend AMENT_PREFIX_PATH "$root/build/install"
    prepend CMAKE_PREFIX_PATH "$root/build/install"
    prepend LD_LIBRARY_PATH "$root/build/install/lib"
    prepend PYTHONPATH "$root/build/install/$(ask '"lib/python" + sysconfig.get_python_version()')/site-packages"
    prepend PATH "$root/build/install/lib/rgbd_face_ros"
  fi
  # The checkout comes first, so that an edit needs no rebuild.
  prepend PYTHONPATH "$root"
  prepend PATH "$root/scripts"
  printf 'eval "$(python -m rgbd_face_ros.nodes.transport %q)"\n' "$root/config"
}

build_package() {
  source build/env.sh
  colcon --log-base build/log build --base-paths . --build-base build/colcon \
    --install-base build/install --merge-install \
    --cmake-args "-DPython3_EXECUTABLE=$venv/bin/python" >build/colcon.log 2>&1 ||
    { cat build/colcon.log; return 1; }
}

ros=$(choose_ros)
if [[ $VIRTUAL_ENV == "$venv" ]]; then
  PYTHON=$(cat build/python)
else
  "$PYTHON" -c 'import sys; print(sys.executable)' >build/python
fi
case $ros in
sourced)
  # ROS's own Python packages stay visible, behind the pinned ones.
  ROS_PYTHON_PATHS=$("$PYTHON" -c 'import site; print(*site.getsitepackages(), sep="\n")')
  make_venv build/venv requirements/robot.txt
  echo "$ROS_PYTHON_PATHS" >"$(ask 'site.getsitepackages()[0]')/ros.pth"
  ;;
wheels)
  make_venv build/venv requirements/newest.txt requirements/jazzy.txt
  if grep -qs /opt/python/cp3 "$venv"/share/*/cmake/*_pyExport.cmake; then repair_wheels; fi
  ;;
none)
  echo "No ROS 2 is sourced, and there are no ROS wheels for $(uname -sm) with $("$PYTHON" -V)."
  echo "Setting up the library and rgbd-face alone. For the nodes, install ROS 2 Jazzy and source it."
  make_venv build/venv requirements/newest.txt
  ;;
esac
echo "$ros" >build/ros

if [[ build/venv/pins -nt build/env.sh ]]; then rm -rf build/colcon build/install; fi
if [[ $VIRTUAL_ENV != "$venv" || build/venv/pins -nt build/env.sh ]]; then
  write_environment >build/env.new && mv build/env.new build/env.sh
fi
if [[ $ros != none ]]; then
  [[ -d build/install ]] || echo "Building the messages with colcon."
  build_package
fi
