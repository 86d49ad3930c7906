"""One module for each command. They import Spark only when they run, so that --help is quick."""
