"""Installs each peer from PyPI in an environment of its own, apart from Curalink's libraries."""

import subprocess
import venv
from pathlib import Path

_PACKAGES = {
    "fasthpocr": ["FastHPOCR==0.1.4", "pronto==2.7.0"],
    "gilda": ["gilda==1.6.1"],
    "matplotlib": ["matplotlib>=3.9,<4"],
    "scikit-learn": ["scikit-learn==1.9.1"],
    "scispacy": ["scispacy==0.6.2", "scipy<1.11"],
}


def peer_python(environments: Path, peer: str) -> Path:
    python, installed = environments / peer / "bin" / "python", environments / peer / "installed"
    if not installed.exists():
        venv.create(environments / peer, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_PACKAGES[peer]], check=True)
        installed.touch()
    return python
