"""Noun-phrase chunks."""
