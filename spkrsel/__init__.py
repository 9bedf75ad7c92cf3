"""Find which parts of speech identify a speaker, and recognise speakers from them."""

__version__ = "0.2.0"
