"""What can be said from bundles: verdicts on claims, comparisons and explanations."""
