"""Putting bundles on disk: keys, signatures, folders, zips and merged shards. `verify` needs none of it."""
