"""A matrix's pattern as a small SVG image, for notebooks."""

from __future__ import annotations

import numpy as np

from . import _c
from ._exporting import general
from ._handle import Handle

_CELLS = 96  # along each side, at most
_PIXELS = 288


def pattern_svg(matrix: Handle) -> str:
    """A cell is filled if the matrix that the descriptor means has an entry in it."""
    matrix = general(matrix.cast(_c.Type.PATTERN), None)
    info, (offsets, indices, _) = matrix.info, matrix.wrapped("numpy")
    by_rows, base = info.layout == _c.Layout.CSR, info.settings.base
    lines, across = (info.rows, info.cols) if by_rows else (info.cols, info.rows)
    line_step, across_step = (max(-(-count // _CELLS), 1) for count in (lines, across))
    squares = []
    for band, first in enumerate(range(0, lines, line_step)):
        start, end = (int(offsets[line]) - base for line in (first, min(first + line_step, lines)))
        cells = (indices[start:end].astype(np.int64) - base) // across_step
        for cell in np.flatnonzero(np.bincount(cells)):
            squares.append(f"M{cell} {band}" if by_rows else f"M{band} {cell}")
    box = -(-across // across_step), -(-lines // line_step)
    longest = max(info.rows, info.cols, 1)
    width, height = (max(_PIXELS * n // longest, _PIXELS // 12) for n in (info.cols, info.rows))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {box[not by_rows]} {box[by_rows]}" preserveAspectRatio="none" '
        'shape-rendering="crispEdges" style="border: 1px solid gray">'
        f'<path fill="currentColor" d="{"".join(f"{at}h1v1h-1z" for at in squares)}"/></svg>'
    )
