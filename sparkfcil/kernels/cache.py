"""Keeps compiled kernels on the host, so that each is compiled once however the package got there.

Numba's own cache is keyed by one file's path and time. This one is keyed by a digest of the kernel's
module and all that it imports, so an edited callee is never missed and a moved zip is still a hit.
"""

import getpass
import hashlib
import os
import re
import sys
import tempfile
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

_KERNEL_IMPORT = re.compile(r"^from (sparkfcil\.kernels[\w.]*) import", re.MULTILINE)


@cache
def cache_root() -> Path:
    """The first of the usual places that is ours and that others cannot write to: cached code gets run."""
    chosen = os.environ.get("SPARKFCIL_CACHE")
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    for place in (chosen or Path(user_cache, "sparkfcil"), Path(tempfile.gettempdir(), f"sparkfcil-{user}")):
        try:
            os.makedirs(place, mode=0o700, exist_ok=True)
            status = os.stat(place)
        except OSError:
            continue
        private = not hasattr(os, "getuid") or (status.st_uid == user and not status.st_mode & 0o002)
        if private and os.access(place, os.W_OK):
            return Path(place)
    return Path(tempfile.mkdtemp(prefix="sparkfcil-"))


@cache
def _source(module: str) -> str:
    spec = find_spec(module)
    return spec.loader.get_source(module)  # type: ignore[union-attr]


@cache
def _toolchain() -> str:
    settings = sorted(
        pair for pair in os.environ.items() if pair[0].startswith(("NUMBA_CPU", "NUMBA_BOUNDS"))
    )
    return repr((sys.implementation.cache_tag, version("numba"), settings))


@cache
def cache_folder(module: str) -> Path:
    """Where the compiled kernels of a module are kept."""
    modules = [module]
    for name in modules:
        modules += sorted(set(_KERNEL_IMPORT.findall(_source(name))) - set(modules))
    digest = hashlib.sha256("\0".join([_toolchain(), *map(_source, modules)]).encode())
    folder = cache_root() / f"{module.removeprefix('sparkfcil.kernels.')}-{digest.hexdigest()[:16]}"
    folder.mkdir(exist_ok=True)
    return folder
