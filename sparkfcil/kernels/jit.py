"""The decorators of compiled code. None allows allocation, so nothing counts references."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock

from sparkfcil.kernels.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _DigestLocator(caching._CacheLocator):
    def __init__(self, module: str) -> None:
        self._module = module

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_DigestLocator":
        return cls(py_func.__module__)

    def get_cache_path(self) -> str:
        return str(cache_folder(self._module))

    def get_source_stamp(self) -> int:
        return 0  # the folder's name holds the digest

    def get_disambiguator(self) -> str:
        return "0"


class _DigestCache(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_DigestLocator,)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first load its whole compiler, which code without allocation does not need.
        return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """A function that Python calls. Processes on one host take turns, so only the first one compiles."""
    return _kernel(function, numba.config.LOOP_VECTORIZE)


def short_loop_kernel(function: Function) -> Function:
    """A kernel whose loops are too short to repay the set-up of LLVM's vectoriser. It may still use lanes."""
    return _kernel(function, vectorize=False)


def _kernel(function: Function, vectorize: bool) -> Function:
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _DigestCache(function)
    load_or_compile = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with FileLock(cache_folder(function.__module__) / f"{function.__name__}.lock"), global_compiler_lock:
            usual, numba.config.LOOP_VECTORIZE = numba.config.LOOP_VECTORIZE, vectorize
            try:
                return load_or_compile(signature)
            finally:
                numba.config.LOOP_VECTORIZE = usual

    dispatcher.compile = compile_in_turn
    return dispatcher


def step(function: Function) -> Function:
    """A function that only compiled code calls. It is inlined, so its name costs nothing."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
