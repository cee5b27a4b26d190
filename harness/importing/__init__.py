"""Other tools' result files: reading them, checking their arithmetic, and making rows of them."""
