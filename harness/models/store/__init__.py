"""Pinned weights on disk: fetching them, checking them, and standing the user's own in for them."""
