"""Choosing units and fusing their scores."""
