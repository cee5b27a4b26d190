"""One Python function behind each command."""
