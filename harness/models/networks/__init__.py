"""An adapter for each network other than Whisper, and for the trackers that need no weights."""
