"""Where a task keeps its copy of the lattice: on the heap, or for a large one in mapped temporary files."""

import tempfile
from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike

BLOCK = 1 << 16


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """NumPy's temporaries are on the heap, so large arrays are worked on in pieces."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


class Storage:
    """With a `folder`, the operating system pages arrays in and out. The files have no names to leave."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder

    def zeros(self, count: int, dtype: DTypeLike) -> np.ndarray:
        if self.folder is None or not count:
            return np.zeros(count, dtype)
        with tempfile.TemporaryFile(dir=self.folder) as file:
            return np.asarray(np.memmap(file, dtype, shape=count))


class Spool:
    """An array that arrives in parts."""

    def __init__(self, storage: Storage, dtype: DTypeLike) -> None:
        self.size = 0
        self._dtype = dtype
        self._parts: list[np.ndarray] = []
        self._file = tempfile.TemporaryFile(dir=storage.folder) if storage.folder else None  # noqa: SIM115

    def add(self, part: np.ndarray) -> None:
        part = np.ascontiguousarray(part, self._dtype)
        self.size += len(part)
        if self._file:
            self._file.write(part.data)
        else:
            self._parts.append(part)

    def finished(self, spare: int = 0) -> np.ndarray:
        """All the parts, and then `spare` zeros."""
        size = self.size + spare
        self.add(np.zeros(spare + 1, self._dtype))  # an empty file cannot be mapped
        if self._file:
            with self._file as file:
                file.flush()
                return np.asarray(np.memmap(file, self._dtype))[:size]
        parts, self._parts = self._parts, []
        return np.concatenate(parts)[:size]
