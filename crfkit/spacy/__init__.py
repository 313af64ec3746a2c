"""The spaCy pipeline component `crfkit`. spaCy finds it by entry point, so `nlp.add_pipe("crfkit")` needs no import."""

from crfkit.spacy.component import CrfkitComponent, make_component

__all__ = ["CrfkitComponent", "make_component"]
