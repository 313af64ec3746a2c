"""Noun-phrase chunks."""

from crfkit_ru.chunks.phrases import NounPhrase

__all__ = ["NounPhrase"]
