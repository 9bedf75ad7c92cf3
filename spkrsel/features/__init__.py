"""Frame-level features from samples."""
