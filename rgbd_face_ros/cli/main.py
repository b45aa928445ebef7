"""The entry point. It imports only the command that was asked for, so that help is instant."""

import importlib
import io
import os
import signal
import sys

import typer

from rgbd_face_ros.cli.options import complain
from rgbd_face_ros.errors import InputError

# Each command is the function of its own name in the module given here.
COMMANDS = {
    "enroll": ("enroll", "Store people's faces, from files or from the running graph."),
    "identify": ("identify", "Name the faces in captures, point-cloud files or bags."),
    "list": ("list_people", "Show who is enrolled."),
    "forget": ("manage", "Erase a person from the gallery."),
    "rename": ("manage", "Change a person's name."),
    "merge": ("manage", "Add the people of another gallery, or copy one."),
    "evaluate": ("evaluate", "Measure recognition on a capture folder."),
    "explain": ("explain", "Draw each step for one capture."),
    "simulate": ("simulate", "Write captures or a bag of simulated people."),
    "build-reference": ("build_reference", "Average scans into a reference face."),
}
_THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def application(wanted: str) -> typer.Typer:
    """All the commands for the help to list, of which only `wanted` can run."""
    app = typer.Typer(
        help="Face recognition from an RGB-D camera.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (module, summary) in COMMANDS.items():
        if name == wanted:
            functions = vars(importlib.import_module(f"rgbd_face_ros.cli.{module}"))
            app.command(name)(functions.get(name) or functions[module])
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def run(arguments: list[str]) -> int:
    """The exit status of one command."""
    try:
        wanted = next((each for each in arguments if not each.startswith("-")), "")
        try:
            application(wanted)(arguments, prog_name="rgbd-face")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return 128 + signal.SIGPIPE
    except InputError as error:
        complain(error)
        return 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        return 1
    return 0


def main() -> None:
    for pool in _THREAD_POOLS:  # on matrices this small, more threads only wait for each other
        os.environ.setdefault(pool, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = run(sys.argv[1:])
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no traceback from the interpreter's shutdown
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.exit(status)


if __name__ == "__main__":
    main()
