"""Error rates, their intervals, and speaker-disjoint folds."""
