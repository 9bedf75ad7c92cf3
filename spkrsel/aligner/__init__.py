"""Making alignments with PocketSphinx, from a transcript or from the audio alone."""
