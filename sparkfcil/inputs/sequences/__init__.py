"""Files and tables as customers and their visits, in order of time."""
