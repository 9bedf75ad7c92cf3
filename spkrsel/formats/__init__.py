"""Readers and writers of other tools' files. No maths here."""
