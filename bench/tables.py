"""Results, as rows that know their targets. A figure of None was not measured."""

import statistics
from dataclasses import dataclass, field

MIB = 1 << 20


@dataclass(frozen=True)
class Row:
    what: str
    ours: str
    against: str
    theirs: str
    figure: float | None  # what the target judges
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def met(self) -> bool | None:
        if self.figure is None:
            return None
        if self.at_least is not None:
            return self.figure >= self.at_least
        return None if self.at_most is None else self.figure <= self.at_most

    def markdown(self) -> str:
        figure = "not measured" if self.figure is None else f"{number(self.figure)}{self.unit}"
        target = ""
        if self.at_least is not None:
            target = f">= {number(self.at_least)}{self.unit}"
        elif self.at_most is not None:
            target = f"<= {number(self.at_most)}{self.unit}"
        verdict = {None: "", True: "yes", False: "**no**"}[self.met()]
        cells = (self.what, self.ours, self.against, self.theirs, figure, target, verdict)
        return f"| {' | '.join(cells)} |"


def save_memory_mib(mode: str, threads: int) -> int:
    """The most host memory that a save may take beside the matrix."""
    return {"none": 64, "fast": 32 + 8 * threads, "small": 32 + 20 * threads}[mode]


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def volume(size: float | None) -> str:
    if size is None:
        return ""
    return f"{number(size / 1e3)} kB" if size < 1e6 else f"{number(size / 1e6)} MB"


@dataclass
class Table:
    title: str
    size: int | None = None  # the bytes that a timed operation moves, to show GB/s
    rows: list[Row] = field(default_factory=list)

    def duration(self, seconds: float | None) -> str:
        if seconds is None:
            return ""
        time = f"{number(seconds * 1e6)} us" if seconds < 1e-3 else f"{number(seconds * 1e3)} ms"
        return f"{time}, {number(self.size / seconds / 1e9)} GB/s" if self.size else time

    def speedup(
        self,
        what: str,
        ours: float | None,
        against: str,
        theirs: float | None,
        at_least: float | None = None,
    ) -> None:
        """Compares two times in seconds. Above 1x, ours is the faster."""
        ratio = theirs / ours if ours and theirs else None
        self.rows.append(
            Row(what, self.duration(ours), against, self.duration(theirs), ratio, "x", at_least)
        )

    def rate(self, what: str, seconds: float | None, at_least: float | None = None) -> None:
        rate = self.size / seconds / 1e9 if self.size and seconds else None
        self.rows.append(Row(what, self.duration(seconds), "", "", rate, " GB/s", at_least))

    def smaller(
        self,
        what: str,
        ours: float | None,
        against: str,
        theirs: float | None,
        at_least: float | None = None,
    ) -> None:
        """Compares two sizes in bytes. Above 1x, ours is the smaller."""
        ratio = theirs / ours if ours and theirs else None
        self.rows.append(Row(what, volume(ours), against, volume(theirs), ratio, "x", at_least))

    def amount(
        self, what: str, figure: float | None, unit: str, at_most: float | None = None
    ) -> None:
        self.rows.append(Row(what, "", "", "", figure, unit, at_most=at_most))

    def memory(self, what: str, peak: float | None, at_most_mib: float, less: int = 0) -> None:
        self.amount(what, None if peak is None else (peak - less) / MIB, " MiB", at_most_mib)

    def summarize(
        self,
        what: str,
        of: "Table | None" = None,
        mean: float | None = None,
        least: float | None = None,
    ) -> None:
        """Adds the typical and the extreme figures of the rows that are named "MATRIX: what", in
        this table or another. `mean` and `least` are targets for those two figures."""
        rows = [row for row in (of or self).rows if row.what.endswith(f": {what}")]
        figures = [row.figure for row in rows if row.figure]
        if figures:
            for name, figure, target in (
                ("geometric mean", statistics.geometric_mean(figures), mean),
                ("median", statistics.median(figures), None),
                ("least", min(figures), least),
                ("most", max(figures), None),
            ):
                title = f"{what}, {name} of {len(figures)}"
                self.rows.append(Row(title, "", "", "", figure, rows[0].unit, target))
        elif mean or least:
            self.rows.append(Row(what, "", "", "", None, "", mean or least))

    def markdown(self) -> str:
        heading = "| | libcsparse | against | theirs | result | target | met |"
        rows = (row.markdown() for row in self.rows)
        return "\n".join((f"### {self.title}", "", heading, "|---" * 7 + "|", *rows, ""))
