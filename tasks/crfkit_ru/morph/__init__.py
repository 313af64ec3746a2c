"""Parts of speech, morphological features and lemmas."""

from crfkit_ru.morph.compact import compact_tag

__all__ = ["compact_tag"]
