"""What the four agents share. Each takes one argument, "stream" or "whole"."""

import sys
from pathlib import Path

STREAM = sys.argv[1] == "stream"
SYSTEM = "You read files."
PROMPT = "Read the notes."
SCHEMA: dict[str, object] = {"type": "object", "properties": {"path": {"type": "string"}}}


def read(arguments: dict[str, object]) -> str:
    return Path(str(arguments["path"])).read_text()
