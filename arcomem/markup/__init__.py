"""From markup to the text that a reader sees, in one pass and with no tree."""
