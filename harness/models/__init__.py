"""The model store, and one adapter for each network. No other package imports torch."""
