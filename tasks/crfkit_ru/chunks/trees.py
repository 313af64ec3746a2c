"""Noun-phrase chunks from Universal Dependencies trees.

A chunk is a noun or pronoun with its modifiers, appositions and bare genitives. Prepositions stay outside, and
coordinated nouns are separate chunks.
"""

from collections.abc import Iterator

from crfkit import Sentence

_NOUNS = frozenset({"NOUN", "PROPN", "PRON"})
_STAND_INS = frozenset({"NUM", "ADJ", "DET", "X", "SYM"})
_ARGUMENTS = frozenset({"nsubj", "obj", "iobj", "obl", "nmod"})
_PREMODIFIERS = frozenset({"amod", "det", "nummod"})
_ALWAYS_ABSORBED = _PREMODIFIERS | {"compound", "flat", "fixed", "goeswith"}
ROOT = -1


def has_tree(sentence: Sentence) -> bool:
    return {"upos", "feats", "head", "deprel"} <= sentence.columns.keys() and set(sentence.columns["head"]) != {"_"}


def chunk_labels(sentence: Sentence) -> list[str]:
    """BIO labels for a sentence with the columns of CoNLL-U."""
    tree = _Tree(sentence)
    labels = ["O"] * len(sentence)
    for head in tree.heads():
        if labels[head] == "O":
            free = set(tree.phrase(head, labels))
            first = tree.reach(head, free, labels, -1)
            last = tree.reach(head, free, labels, 1)
            labels[first : last + 1] = ["B-NP"] + ["I-NP"] * (last - first)
    return labels


class _Tree:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.size = len(sentence)
        self.pos = sentence.columns["upos"]
        self.features = sentence.columns["feats"]
        self.full_relations = sentence.columns["deprel"]
        self.relations = [relation.partition(":")[0] for relation in self.full_relations]
        self.parents = [self._parent(index, cell) for index, cell in enumerate(sentence.columns["head"])]
        self.children: dict[int, list[int]] = {index: [] for index in range(ROOT, self.size)}
        for index, parent in enumerate(self.parents):
            self.children[parent].append(index)

    def _parent(self, index: int, cell: str) -> int:
        if not (cell.isdecimal() and len(cell) < 10 and int(cell) <= self.size):
            raise self.sentence.error(
                f"word {index + 1} has the head {cell!r:.20}; give a number from 0 to {self.size}"
            )
        return int(cell) - 1

    def heads(self) -> list[int]:
        """By depth, and then from left to right."""
        order = []
        level = self.children[ROOT]
        while level:
            order += level
            level = sorted(child for index in level for child in self.children[index])
        if len(order) < self.size:
            stray = min({*range(self.size)} - {*order})
            raise self.sentence.error(f"the heads of word {stray + 1} run in a circle; correct the tree")
        return [index for index in order if self._may_head(index)]

    def _may_head(self, index: int) -> bool:
        return self.pos[index] in _NOUNS or (self.pos[index] in _STAND_INS and self.relations[index] in _ARGUMENTS)

    def phrase(self, head: int, labels: list[str]) -> Iterator[int]:
        waiting = [head]
        while waiting:
            yield (index := waiting.pop())
            waiting += [child for child in self.children[index] if labels[child] == "O" and self._absorbed(child)]

    def _absorbed(self, child: int) -> bool:
        relation = self.relations[child]
        if self.pos[child] == "PUNCT":
            return False
        if relation in ("advmod", "conj", "cc"):
            return self._inside_premodifier(child)
        if relation not in ("appos", "nmod"):
            return relation in _ALWAYS_ABSORBED
        if any(self.relations[below] == "case" for below in self.children[child]):
            return False
        counted = any(self.full_relations[below] == "nummod:gov" for below in self.children[child])
        return (
            relation == "appos" or "Case=Gen" in self.features[child] or "Case=" not in self.features[child] or counted
        )

    def _inside_premodifier(self, child: int) -> bool:
        top = self.parents[child]
        while top != ROOT and self.relations[top] in ("conj", "advmod"):
            top = self.parents[top]
        return top != ROOT and self.relations[top] in _PREMODIFIERS and max(top, child) < self.parents[top]

    def reach(self, head: int, phrase: set[int], labels: list[str], step: int) -> int:
        """The phrase's farthest token on one side that an unbroken run joins to the head."""
        edge = head
        index = head + step
        while 0 <= index < self.size and labels[index] == "O" and (index in phrase or self._crossable(index, head)):
            if index in phrase:
                edge = index
            index += step
        return edge

    def _crossable(self, index: int, head: int) -> bool:
        token = self.sentence.tokens[index]
        offsets = self.sentence.offsets
        if token == "-" and offsets and 0 < index < self.size - 1:
            return offsets[index - 1][1] == offsets[index][0] and offsets[index][1] == offsets[index + 1][0]
        return token == "," and index < head
