"""Sound to words: voice activity, phrases and a speech recogniser."""
