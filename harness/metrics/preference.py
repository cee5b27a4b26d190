"""The A/B listening test's scale. Its numbers come from ratings, not from rows."""

from harness.metrics.metric import Scale


class Preference(Scale):
    name = "preference"
    label = "Preference"
    better = None
    decimals = 1
    not_measured = (
        "Preference (0 to 100; 50 is none) is what these listeners said of these clips' naturalness. "
        "Nothing in a bundle can show who listened, or how carefully."
    )


PREFERENCE = Preference()
