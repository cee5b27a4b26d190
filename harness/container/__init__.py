"""Building the image, and running a job in it."""
