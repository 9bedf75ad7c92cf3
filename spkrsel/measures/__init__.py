"""Predictors of a unit's worth (relevance) and of two units' overlap (redundancy)."""
