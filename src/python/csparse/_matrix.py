"""The Matrix class."""

from __future__ import annotations

import copyreg
import ctypes as c
import html
import pickle
from typing import Any, Literal, SupportsIndex

import numpy as np

from . import _c, _exporting
from ._arguments import TYPE_NAMES, choice, integer, shown_type
from ._arrays import is_sparse, library_for, wrap
from ._errors import Error, Status, bad_type, bad_value, make_error
from ._handle import Handle
from ._importing import from_compressed, from_other
from ._options import flag, read_options, write_options
from ._picture import pattern_svg
from ._places import device_name, parse_device, place_of, stream_for
from ._product import times_dense, times_sparse
from ._watch import Watch, warn


class Matrix:
    """A CSR or CSC matrix on the host or a GPU, with its own cuSPARSE descriptor.

    Matrix(other) shares the arrays of a CSR or CSC matrix of SciPy, CuPy or PyTorch, and keeps them
    alive. Other sparse formats and dense arrays are converted to CSR.

    While its arrays are shared with another library, in either direction, both sides see changes
    that are made in place, and each call validates the offsets and indices again.
    """

    __array_ufunc__ = None  # so that NumPy and CuPy leave x @ A to this class

    def __init__(self, other: Any) -> None:
        if isinstance(other, Matrix):
            self._handle: Handle = other._handle
        else:
            self._handle = from_other(other)
            self._handle.is_shared = bool(self._handle.views)

    @classmethod
    def _of(cls, handle: Handle) -> Matrix:
        made = cls.__new__(cls)
        made._handle = handle
        return made

    @classmethod
    def from_arrays(
        cls,
        offsets: Any,
        indices: Any,
        values: Any,
        shape: tuple[int, int],
        *,
        layout: Literal["csr", "csc"] = "csr",
        base: int = 0,
        kind: Literal["general", "symmetric", "hermitian", "triangular"] = "general",
        fill: Literal["lower", "upper"] = "lower",
        unit_diagonal: bool = False,
    ) -> Matrix:
        """Shares three vectors that are in one place. With None for `values` it is a pattern."""
        settings = _c.Settings(
            choice("kind", kind, _c.Kind),
            choice("fill", fill, _c.Fill),
            flag("unit_diagonal", unit_diagonal),
            integer("base", base, 32),
        )
        if kind == "general" and (fill != "lower" or unit_diagonal):
            raise bad_value("a general matrix would ignore fill and unit_diagonal; give its kind")
        number = choice("layout", layout, _c.Layout)
        handle = from_compressed(offsets, indices, values, shape, number, settings.base)
        _c.call("set_settings", handle, settings)
        handle.is_shared = True
        return cls._of(handle)

    @property
    def shape(self) -> tuple[int, int]:
        info = self._handle.info
        return info.rows, info.cols

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return int(self._handle.present_arrays().nnz)

    @property
    def dtype(self) -> np.dtype[Any] | str:
        """That of the values, or "pattern" or "bfloat16", which NumPy lacks."""
        return shown_type(self._handle.info.value_type)

    @property
    def layout(self) -> str:
        """Either "csr" or "csc"."""
        return _c.Layout(self._handle.info.layout).name.lower()

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return device_name(self._handle.device)

    @property
    def kind(self) -> str:
        """One of "general", "symmetric", "hermitian" and "triangular"."""
        return _c.Kind(self._handle.info.settings.kind).name.lower()

    @property
    def fill(self) -> str:
        """The triangle that counts unless the matrix is general: "lower" or "upper"."""
        return _c.Fill(self._handle.info.settings.fill).name.lower()

    @property
    def unit_diagonal(self) -> bool:
        """Whether the diagonal reads as ones, unless the matrix is general."""
        return bool(self._handle.info.settings.diagonal)

    @property
    def base(self) -> int:
        """The number, 0 or 1, from which the stored offsets and indices count."""
        return int(self._handle.info.settings.base)

    def arrays(self) -> tuple[Any, Any, Any]:
        """Shares the offsets, indices and values (None for a pattern) just as they are stored.

        They are NumPy's arrays on the host, and CuPy's or else PyTorch's on a GPU.
        """
        library = library_for(self._handle.device)
        if self._handle.info.value_type == _c.Type.BF16 and library != "torch":
            raise make_error(Status.UNSUPPORTED, f"{library} has no bfloat16; use to_torch")
        checked = self._handle.checked()
        checked.share()
        offsets, indices, values = checked.wrapped(library)
        return offsets, indices, values

    def to(self, device: Any) -> Matrix:
        """A copy on "cpu", "cuda", "cuda:N" or a device number, which shares nothing."""
        return Matrix._of(self._handle.checked().copy_to(parse_device(device)))

    def to_scipy(self) -> Any:
        """A csr_array or csc_array of the matrix that the descriptor means.

        It shares the arrays if the matrix is on the host, general and 0-based, and has types that
        SciPy can hold. Otherwise it is a copy. A pattern's entries become float64 ones, and 16-bit
        floats become float32. The result may outlive this object.
        """
        return _exporting.to_scipy(self._handle)

    def to_cupy(self) -> Any:
        """Likewise a csr_matrix or csc_matrix of CuPy. A host matrix is copied to the current GPU.

        CuPy's indices have 32 bits, and integer values become float64. A number that would change
        is an error.
        """
        return _exporting.to_cupy(self._handle)

    def to_torch(self) -> Any:
        """Likewise a sparse tensor in the matrix's place. It is a sorted copy, with repeated
        entries added up, if the indices do not ascend as PyTorch requires."""
        return _exporting.to_torch(self._handle)

    def __matmul__(self, other: Any) -> Any:
        """A vector or block of the operand's own library, or a Matrix if that is sparse.

        Both are in one place. The type is the floating one that NumPy would promote to, and
        float64 for two of integers.
        """
        if isinstance(other, Matrix) or is_sparse(other):
            return Matrix._of(times_sparse(self._handle.checked(), handle_of(other)))
        return times_dense(self._handle.checked(), other)

    def __rmatmul__(self, other: Any) -> Any:
        if is_sparse(other):
            return Matrix._of(times_sparse(from_other(other), self._handle.checked()))
        return times_dense(self._handle.checked(), other, is_on_left=True)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """The state is a checksummed .csp message, which can go out of band, and the device."""
        matrix, options = self._handle.checked(), write_options({})
        options.stream = stream_for(matrix.device)
        buffer, size = _c.Owned("free"), c.c_size_t()
        Watch(options).call("serialize", matrix, buffer.out, c.byref(size), c.byref(options))
        message = wrap("numpy", buffer, None, buffer.held.value, _c.Type.U8, size.value, True)
        state = pickle.PickleBuffer(message) if int(protocol) >= 5 else message.tobytes()
        return copyreg.__newobj__, (type(self),), (state, matrix.device)  # type: ignore[attr-defined]

    def __setstate__(self, state: tuple[Any, int | None]) -> None:
        if not isinstance(state, tuple):
            raise bad_type("the state of a pickled Matrix is a tuple")
        message, device = np.frombuffer(state[0], np.uint8), state[1]
        try:
            self._handle = _deserialize(message, parse_device(device))
        except Error as error:  # an exception here would hang a multiprocessing.Pool
            if device is None or error.status not in ("NO_GPU", "CUDA_ERROR", "OUT_OF_MEMORY"):
                raise
            warn(f"a matrix from cuda:{device} arrives on the host: {error}", RuntimeWarning)
            self._handle = _deserialize(message, None)

    def __copy__(self) -> Matrix:
        return self.to(self.device)

    def __deepcopy__(self, memo: Any) -> Matrix:
        return self.to(self.device)

    def __repr__(self) -> str:
        info = self._handle.info
        values, indices, offsets = (
            TYPE_NAMES[each] for each in (info.value_type, info.index_type, info.offset_type)
        )
        facts = [f"{info.rows}x{info.cols} {self.layout}", f"{self.nnz} entries", values]
        facts += [f"{indices} indices"] + [f"{offsets} offsets"] * (offsets != indices)
        if self.kind != "general":
            facts += [f"{self.kind} ({self.fill}{', unit diagonal' * self.unit_diagonal})"]
        facts += ["base 1"] * self.base
        return f"<csparse.Matrix {', '.join(facts)}, on {self.device}>"

    def _repr_html_(self) -> str:
        caption = html.escape(repr(self))
        return f"<div><p><code>{caption}</code></p>{pattern_svg(self._handle.checked())}</div>"


def _deserialize(message: Any, device: int | None) -> Handle:
    made, options = Handle(), read_options({})
    options.place = place_of(device, stream_for(device))
    Watch(options).call(
        "deserialize", made.out, message.ctypes.data, message.size, c.byref(options)
    )
    return made


def handle_of(matrix: Any) -> Handle:
    """For one call on a Matrix or on a sparse matrix of another library."""
    return matrix._handle.checked() if isinstance(matrix, Matrix) else from_other(matrix)
