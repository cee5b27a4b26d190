"""From inputs to rows: planning, batching, the cache and workers."""
