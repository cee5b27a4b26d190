"""Drives a synthesiser over a list, and records what was asked of it and what came back."""
