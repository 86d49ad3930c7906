"""A lattice for people to look at: an HTML report, a notebook's summary, and files for graph tools."""
