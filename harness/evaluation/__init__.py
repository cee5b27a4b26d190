"""The steps that `run`, `score`, `check` and `audit` share."""
