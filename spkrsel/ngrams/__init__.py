"""Phone N-grams of lattices: their counts, the vectors made of those, and the systems."""
