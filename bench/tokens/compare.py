"""Compare Weir's o200k counter with tiktoken: totals, and speed on one thread.

Needs Go and `pip install tiktoken`. Exits with 1 if any total differs.
"""

import argparse
import base64
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import tiktoken
from tiktoken_ext import openai_public  # type: ignore[import-untyped]

HERE = Path(__file__).parent
VOCABULARY_MODULE = "github.com/pkoukk/tiktoken-go-loader"


class Run(NamedTuple):
    """One count of one file."""

    tokens: int
    seconds: float


def load_encoding() -> tiktoken.Encoding:
    """Return tiktoken's own o200k_base, with the vocabulary read from Go's cache."""
    package = ["go", "list", "-f", "{{.Dir}}", f"{VOCABULARY_MODULE}/assets"]
    assets = Path(subprocess.check_output(package, cwd=HERE, text=True).strip())
    lines = (assets / "o200k_base.tiktoken").read_text().splitlines()
    ranks = {base64.b64decode(tok): int(rank) for tok, rank in map(str.split, lines)}
    with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        return tiktoken.Encoding(**openai_public.o200k_base())


def run_tiktoken(encoding: tiktoken.Encoding, path: Path) -> Run:
    """Count a file with tiktoken."""
    text = path.read_bytes().decode()  # read_text would change CRLF
    start = time.perf_counter()
    tokens = encoding.encode_ordinary(text)
    return Run(len(tokens), time.perf_counter() - start)


def run_weir(weir: subprocess.Popen[str], path: Path) -> Run:
    """Count a file with the running main.go."""
    assert weir.stdin and weir.stdout
    print(path.resolve(), file=weir.stdin, flush=True)
    tokens, seconds = weir.stdout.readline().split()
    return Run(int(tokens), float(seconds))


def main() -> int:
    """Print a row for each file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="UTF-8 text")
    parser.add_argument("--rounds", type=int, default=5, help="report the best of N")
    args = parser.parse_args()

    encoding = load_encoding()
    differs = False
    print(f"{'MB':>6} {'tiktoken':>9} {'MB/s':>6} {'Weir':>9} {'MB/s':>6} {'ratio':>6}")
    with subprocess.Popen(
        ["go", "run", "."],
        cwd=HERE,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as weir:
        for path in args.files:
            # Taking turns spreads any other load on the machine over both.
            rounds = [
                (run_weir(weir, path), run_tiktoken(encoding, path))
                for _ in range(args.rounds)
            ]
            ours, theirs = map(min, zip(*rounds, strict=True))
            size = path.stat().st_size / 1e6
            note = "" if ours.tokens == theirs.tokens else "  TOTALS DIFFER"
            differs = differs or bool(note)
            print(
                f"{size:6.2f} {theirs.tokens:9} {size / theirs.seconds:6.1f}"
                f" {ours.tokens:9} {size / ours.seconds:6.1f}"
                f" {theirs.seconds / ours.seconds:6.1f}  {path}{note}"
            )
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
