# make_venv FOLDER PINS...: a virtual environment with exactly these pins, kept until they change.
make_venv() {
  local folder=$1 wanted
  shift
  wanted=$(echo "$PWD" "${ROS_PYTHON_PATHS:-}" | cat - "$@" | sha256sum)
  [[ -x $folder/bin/python && $(cat "$folder/pins" 2>/dev/null) == "$wanted" ]] && return
  echo "Installing $* into $folder. This takes a minute or two, once."
  "${PYTHON:-python3}" -m venv --clear "$folder" || return
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
    "${@/#/--requirement=}" || {
    [[ $(uname -m) == x86_64 ]] ||
      echo "SPAMS is built from source here, which needs: sudo apt install libopenblas-dev pkg-config"
    return 1
  }
  # On every core, which pip does not do. A few packages ship files that are not meant to compile.
  "$folder/bin/python" -W ignore -m compileall -qq -j 0 -x /tests/ "$folder/lib" || true
  echo "$wanted" >"$folder/pins"
}
