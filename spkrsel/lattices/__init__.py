"""Phone lattices: decoding, reading, storing, and expectations over their paths."""
