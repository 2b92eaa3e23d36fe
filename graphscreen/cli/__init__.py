"""The command line. A command parses, calls `Project` and prints."""

import io
import sys

from graphscreen.cli import explore, graph, models, records, screen  # noqa: F401  (they register their commands)
from graphscreen.cli.common import app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    app(prog_name="graphscreen")
