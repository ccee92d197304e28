"""Runs the snippets of extraSettings. Horizon's own loader would log a broken one and start without it."""

import traceback
from pathlib import Path
from typing import Any


def load(folder: str, settings: dict[str, Any]) -> None:
    """Runs each snippet on the settings, in the order of their names, and ends the process if one fails."""
    for path in sorted(Path(folder).glob("*.py")):
        try:
            exec(compile(path.read_bytes(), str(path), "exec"), settings)
        except (Exception, SystemExit) as error:
            raise SystemExit(f"spec.extraSettings: {path.name}, {_describe(error, path)}") from None


def _describe(error: BaseException, path: Path) -> str:
    """The text goes into the resource's status, so it has neither the snippet's code nor a message that may quote a value."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return f"line {error.lineno}: {kind}: {error.msg}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    place = f"line {lines[-1]}" if lines else "as it was read"
    if isinstance(error, (NameError, ImportError)):
        return f"{place}: {kind}: {error}"
    return f"{place}: {kind}"
