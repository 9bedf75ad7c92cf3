"""Speaker models and their scores, on arrays."""
