"""How scores, flags and totals follow from rows. A released rule never changes; a fix is its next revision."""
