"""Manifests, lists and audio, read into typed values."""
