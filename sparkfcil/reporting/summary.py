"""What a notebook shows for a `Lattice`. It comes from the manifest, and so runs no Spark job."""

from typing import TYPE_CHECKING

from sparkfcil.reporting.rendering import rendered

if TYPE_CHECKING:
    from sparkfcil.lattice import Lattice


def summary_html(lattice: "Lattice") -> str:
    return rendered("summary.html", manifest=lattice.manifest)
