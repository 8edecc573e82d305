"""Draws learning curves as an SVG file. It runs in an environment that has matplotlib."""

import json
import sys
from itertools import cycle
from pathlib import Path

from matplotlib import pyplot

task = json.loads(Path(sys.argv[1]).read_bytes())
pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "curalink"})
figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
for (name, scores), marker in zip(task["curves"].items(), cycle("os^")):
    axes.plot(task["steps"], scores, marker=marker, label=name)
axes.set(xlabel="Labelled documents", ylabel="Mention F1")
axes.grid(alpha=0.3)
axes.legend(loc="lower right")
figure.savefig(task["out"], metadata={"Date": None, "Creator": None})
