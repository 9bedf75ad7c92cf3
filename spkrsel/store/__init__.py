"""What steps hand to each other: features, units, models, scores and systems."""
