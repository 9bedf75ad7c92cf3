"""Kaldi data dirs, and the sides and trials defined on them."""
