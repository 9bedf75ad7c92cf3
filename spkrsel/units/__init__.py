"""Named sets of time intervals."""
