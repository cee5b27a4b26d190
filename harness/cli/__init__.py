"""Argument parsing and printing. Commands import their work when called, which keeps `--help` quick."""
