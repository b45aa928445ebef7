import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from recordings import portrait

from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.stills import enrolment_views
from rgbd_face_ros.sources.folder import millimetres

ROOT = Path(__file__).parents[1]


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)) for file in files if "__pycache__" not in file.parts}


def test_pip_installs_every_file_and_a_working_command(tmp_path):
    source, target = tmp_path / "a clone", tmp_path / "site"
    for name in ("rgbd_face_ros", "config"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "setup.cfg", "LICENSE"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", target, source]
    subprocess.run(install, check=True, cwd=tmp_path)

    parameter_files = {f"config/{file.name}" for file in (ROOT / "config").glob("*.yaml")}
    assert (
        contents(target / "rgbd_face_ros") == contents(source / "rgbd_face_ros") | parameter_files
    )
    command = [
        sys.executable,
        target / "bin" / "rgbd-face",
        "list",
        "--json",
        "--config",
        "pca_svm",
    ]
    environment = os.environ | {"PYTHONPATH": str(target), "XDG_DATA_HOME": str(tmp_path)}
    assert subprocess.check_output(command, cwd=tmp_path, env=environment) == b"[]\n"


def test_the_python_page_runs(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    views = [(millimetres(each.depth), each.color) for each in enrolment_views(Person(1), 3)]
    names = {"views": views, "depth": millimetres(portrait().depth), "color": portrait().color}
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert capsys.readouterr().out.startswith("Ada ")
