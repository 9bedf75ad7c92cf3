"""Using a finished run: comparing recordings, and ranking passphrases."""
