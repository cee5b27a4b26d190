"""Finds the file for each row: for a run, and in someone else's copy of a bundle's data."""
