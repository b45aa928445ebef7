"""The entry point. It imports only the command that was asked for, so that help is instant."""

import io
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.nodes.transport import ONE_THREAD

# Each command's module in this folder, its function there, and its line in the help.
COMMANDS = {
    "enroll": ("enroll", "enroll", "Store people's faces, from files or from the running graph."),
    "identify": ("identify", "identify", "Name the faces in captures, point-cloud files or bags."),
    "list": ("list_people", "list_people", "Show who is enrolled."),
    "forget": ("manage", "forget", "Erase a person from the gallery."),
    "rename": ("manage", "rename", "Change a person's name."),
    "merge": ("manage", "merge", "Add the people of another gallery, or copy one."),
    "evaluate": ("evaluate", "evaluate", "Measure recognition on a capture folder."),
    "explain": ("explain", "explain", "Draw each step for one capture."),
    "simulate": ("simulate", "simulate", "Write captures or a bag of simulated people."),
    "build-reference": ("build_reference", "build_reference", "Average scans into a reference."),
}
_INTERRUPTED = 128 + signal.SIGINT


def main() -> None:
    _on_signal(signal.SIG_DFL)  # while modules load there is nothing to tidy up
    for variable, value in ONE_THREAD.items():
        os.environ.setdefault(variable, value)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.unraisablehook = _exit_if_interrupted
    status = run(sys.argv[1:], lambda: _on_signal(signal.default_int_handler))
    _on_signal(signal.SIG_DFL)
    sys.exit(status)


def run(arguments: list[str], once_loaded: Callable[[], None] = lambda: None) -> int:
    """The exit status of one command."""
    from rgbd_face_ros.cli.options import complain

    try:
        app = _application(next((each for each in arguments if not each.startswith("-")), ""))
        once_loaded()
        try:
            app(arguments, prog_name="rgbd-face")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return 128 + signal.SIGPIPE
    except InputError as error:
        complain(error)
        return 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        return 1
    except BaseException as error:
        if _is_interrupt(error):
            return _INTERRUPTED
        raise
    return 0


def _application(wanted: str) -> Callable[..., Any]:
    """All the commands for the help to list, of which only `wanted` can run."""
    import typer

    app = typer.Typer(
        help="Face recognition from an RGB-D camera.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (module, function, summary) in COMMANDS.items():
        if name == wanted:
            app.command(name)(getattr(import_module(f"rgbd_face_ros.cli.{module}"), function))
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def _on_signal(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _is_interrupt(error: BaseException | None) -> bool:
    """Compiled code wraps a Ctrl-C in an error of its own."""
    if error is None or isinstance(error, KeyboardInterrupt):
        return error is not None
    return _is_interrupt(error.__cause__ or error.__context__)


def _exit_if_interrupted(unraisable: Any) -> None:
    """Python would print, and then ignore, a Ctrl-C that lands in a callback of Numba's."""
    if _is_interrupt(unraisable.exc_value):
        os._exit(_INTERRUPTED)
    sys.__unraisablehook__(unraisable)


if __name__ == "__main__":
    main()
