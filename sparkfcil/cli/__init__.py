"""The command line: arguments, configuration and terminal output."""
