"""From inputs to rows: planning, batching, the cache, workers and the container."""
