"""Rebuilds the shipped starter models from the public data: `python -m tools.starter`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from core.starter.models import SHIPPED
from tools.starter.corpora import starter_from_all

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--workspace", type=Path, help="keeps the vocabularies for the next run")
parser.add_argument("--out", type=Path, default=SHIPPED)
arguments = parser.parse_args()
with TemporaryDirectory() as scratch:
    starter = starter_from_all(arguments.workspace or Path(scratch))
arguments.out.mkdir(parents=True, exist_ok=True)
starter.save(arguments.out)
print(f"Wrote the ranker, the splitter and the span judge to {arguments.out}.")
