"""An audit: finding the auditor's inputs, scoring them again, and judging the bundle by the result."""
