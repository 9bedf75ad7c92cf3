"""Discovering new units inside phone N-grams (thesis chapters 4 and 5)."""
