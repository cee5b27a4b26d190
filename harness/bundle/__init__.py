"""From rows to a bundle, and back: totals, provenance, signatures and verification."""
