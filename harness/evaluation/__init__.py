"""The steps from a manifest to a bundle, which several commands share."""
