"""Whether a bundle adds up. Each module is one check, and may assume that the checks before it did not fail."""
