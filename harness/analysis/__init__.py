"""What can be said from bundles: audits, verdicts on claims, comparisons and explanations."""
