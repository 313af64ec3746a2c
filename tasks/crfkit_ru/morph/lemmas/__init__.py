"""Lemmas: the dictionary and the rules for endings propose, and weights learned from the treebanks choose."""
