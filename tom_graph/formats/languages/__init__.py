"""Sentences in any language that has a message catalogue."""

from tom_graph.formats.languages.catalogues import add_catalogues, languages
from tom_graph.formats.languages.phrasebook import Phrasebook, Register
from tom_graph.formats.languages.text import Person, Term, Text, Thing

__all__ = [
    "Person",
    "Phrasebook",
    "Register",
    "Term",
    "Text",
    "Thing",
    "add_catalogues",
    "languages",
]
