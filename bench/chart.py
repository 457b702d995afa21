"""Draws the chart of docs/performance.md from a run of the gpu suite. It needs Matplotlib.

bench/run.sh gpu --json gpu.json && python bench/chart.py gpu.json docs/file-to-gpu.svg
"""

import json
import re
import sys
from pathlib import Path

from matplotlib import pyplot

OURS, PEER, LINK = "#1f5fa8", "#8c8c8c", "#b5491c"
PEERS = {
    "safetensors": "safetensors",
    "CuPy's pickle": "CuPy's pickle",
    "torch.load and torch.save": "torch.load",
}


def read_rates(path: Path) -> tuple[dict[str, float], float]:
    """GB/s by label, and the link's."""
    rates, link = {}, 0.0
    for table in json.loads(path.read_text())["tables"]:
        title = re.search(r"compression (\w+): (\w+)", table["title"])
        for row in table["rows"]:
            if not title or row["what"] != "file to GPU":
                continue
            if not row["against"]:
                rates[f"libcsparse {title[1]}, {title[2]}"] = row["figure"]
            elif row["against"] in PEERS:
                rates[f"{PEERS[row['against']]}, {title[2]}"] = float(row["theirs"].split()[-2])
            elif row["against"] == "pinned copy":
                link = max(link, float(row["theirs"].split()[-2]))
    return dict(sorted(rates.items(), key=lambda pair: pair[1])), link


def draw(rates: dict[str, float], link: float, path: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "chart"})
    figure, axes = pyplot.subplots(figsize=(7.5, 3.2), layout="constrained")
    colors = [OURS if label.startswith("libcsparse") else PEER for label in rates]
    bars = axes.barh(list(rates), list(rates.values()), color=colors)
    white = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    labels = [f"{rate:.{int(rate < 10)}f}" for rate in rates.values()]
    axes.bar_label(bars, labels, padding=4, bbox=white)
    axes.axvline(link, color=LINK, linestyle="--", linewidth=1)
    axes.text(link, 0, f"  PCIe carries {link:.0f}", color=LINK, va="center")
    axes.set_title("From a file to the GPU", loc="left")
    axes.set_xlabel("GB/s of the matrix in memory")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(*read_rates(Path(sys.argv[1])), Path(sys.argv[2]))
