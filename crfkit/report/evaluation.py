"""The evaluation report."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from math import isfinite, sqrt
from os import PathLike
from pathlib import Path
from typing import Any

from crfkit.data.markup import piece_html
from crfkit.data.pieces import Piece
from crfkit.data.schemes import Chunk
from crfkit.data.scores import Scores, Table
from crfkit.data.sentence import Sentence
from crfkit.data.tagged import Tagged
from crfkit.formats.output import open_output
from crfkit.report.chart import line_chart
from crfkit.report.mistakes import NO_SPAN, OTHER_BOUNDS, Comparison, Mistake
from crfkit.report.style import PAGE_END, page_start

MAX_MISTAKES = 50
MAX_CONFUSIONS = 20
# With more labels or longer ones, the confusions are a list and not a matrix.
_MATRIX_LABELS = 20
_MATRIX_LABEL_LENGTH = 16
_ROWS_WITHOUT_SCROLLING = 20
_CONTEXT = 40  # characters on each side of a mistake


def write_report(
    path: str | PathLike[str],
    *,
    title: str,
    scores: Scores,
    gold: Sequence[Sentence],
    predicted: Sequence[Tagged],
    scheme: str | None,
    history: Sequence[Mapping[str, Any]] = (),
) -> None:
    """Write a page of scores, confusions, the learning curve and the most confident mistakes.

    `predicted` is `tagger.tag_many(gold)` as a list, and `scheme` and `history` are the tagger's.
    """
    comparison = Comparison(gold, predicted, has_spans=scheme is not None)
    types = sorted({name for pair in comparison.pairs for name in pair} - {NO_SPAN, OTHER_BOUNDS}) if scheme else []
    parts = [
        page_start(title),
        f"<p>{len(gold):,} sentences, {sum(map(len, gold)):,} tokens</p>",
        _figures(scores),
        *map(_table_section, scores.tables),
        _confusions(comparison.pairs, scheme is not None),
        _learning_curve(history, scores.main),
        _mistakes(comparison.mistakes, types),
        PAGE_END,
    ]
    with open_output(Path(path)) as file:
        file.write("\n".join(parts))


def _figure_name(name: str) -> str:
    return "F1" if name == "f1" else name.replace("_", " ")


def _figures(scores: Scores) -> str:
    cards = [
        f'<div class="{"main" * (name == scores.main)}">{escape(_figure_name(name))}<b>{scores[name]:.2%}</b></div>'
        for name in sorted(scores, key=lambda name: name != scores.main)
    ]
    return f'<div class="figures">{"".join(cards)}</div>'


def _table_section(table: Table) -> str:
    note = f"<p>{len(table.rows):,} rows; the table scrolls.</p>" * (len(table.rows) > _ROWS_WITHOUT_SCROLLING)
    return f"<h2>{escape(table.title)}</h2>{note}{_table(table)}"


def _table(table: Table) -> str:
    first = table.rows[0] if table.rows else table.header
    kinds = ["name" if isinstance(cell, str) else "" for cell in first]
    head = (f'<th class="{kind}">{escape(name)}</th>' for name, kind in zip(table.header, kinds, strict=False))
    return _grid("wide", head, (map(_cell, row) for row in table.rows))


def _grid(kind: str, head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    body = "".join(f"<tr>{''.join(row)}</tr>\n" for row in rows)
    table = f'<table class="{kind}"><thead><tr>{"".join(head)}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>'


def _cell(value: str | int | float) -> str:
    if isinstance(value, float):
        return f'<td class="rate">{value:.2%}<i style="--rate:{value:.0%}"></i></td>'
    if isinstance(value, str):
        return f'<td class="name">{escape(value).replace("|", "|<wbr>")}</td>'
    return f"<td>{value:,}</td>"


def _confusions(pairs: Counter[tuple[str, str]], has_spans: bool) -> str:
    wrong = Counter({pair: count for pair, count in pairs.items() if pair[0] != pair[1]})
    if not wrong:
        return "<h2>Confusions</h2><p>None.</p>"
    totals = Counter[str]()
    for (expected, found), count in pairs.items():
        totals.update({found: 0} | {expected: count})
    names = sorted(totals, key=lambda name: (name in (NO_SPAN, OTHER_BOUNDS), name == NO_SPAN, -totals[name], name))
    bounds = f" {OTHER_BOUNDS} is a span that overlaps one on the other side without matching it." * has_spans
    if len(names) <= _MATRIX_LABELS and max(map(len, names)) <= _MATRIX_LABEL_LENGTH:
        matrix = _matrix(names, pairs, max(wrong.values()))
        return f"<h2>Confusions</h2><p>Rows are gold, and columns predicted.{bounds}</p>{matrix}"
    rows = [(*pair, count) for pair, count in wrong.most_common(MAX_CONFUSIONS)]
    table = _table(Table("", ("gold", "predicted", "times"), rows))
    return f"<h2>Confusions</h2><p>The {len(rows)} commonest of {len(wrong):,} pairs.{bounds}</p>{table}"


def _matrix(names: list[str], pairs: Counter[tuple[str, str]], max_count: int) -> str:
    def cell(expected: str, found: str) -> str:
        if not (count := pairs[expected, found]):
            return "<td></td>"
        style = 'class="right"' if expected == found else f'style="--heat:{0.1 + 0.55 * sqrt(count / max_count):.2f}"'
        return f'<td {style} title="{escape(expected)} as {escape(found)}">{count:,}</td>'

    rows = ([f'<th class="name">{escape(row)}</th>', *(cell(row, column) for column in names)] for row in names)
    return _grid("matrix", (f"<th>{escape(name)}</th>" for name in ["", *names]), rows)


def _learning_curve(history: Sequence[Mapping[str, Any]], main: str) -> str:
    def series(key: str) -> list[tuple[int, float]]:
        return [(row["epoch"], row[key]) for row in history if row.get(key) is not None and isfinite(row[key])]

    charts = []
    if losses := series("loss"):
        charts.append(line_chart("Training loss", losses, _short_number, len(losses) - 1))
    if dev := series("dev"):
        best = max(range(len(dev)), key=lambda index: dev[index][1])
        charts.append(line_chart(f"Dev {_figure_name(main)}", dev, lambda value: f"{100 * value:.4g}%", best))
    note = "" if dev else "<p>The model was trained without dev data.</p>"
    return f'<h2>Learning curve</h2>{note}<div class="charts">{"".join(charts)}</div>' if charts else ""


def _short_number(value: float) -> str:
    for scale, suffix in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= scale:
            return f"{value / scale:.4g}{suffix}"
    return f"{value:.4g}"


def _mistakes(mistakes: list[Mistake], types: Sequence[str]) -> str:
    if not mistakes:
        return "<h2>Most confident mistakes</h2><p>None.</p>"
    shown = heapq.nlargest(MAX_MISTAKES, mistakes, key=lambda mistake: mistake.confidence)
    note = f"{len(shown)} of {len(mistakes):,}. Where the model is sure, the gold label is often the one to check."
    listing = "".join(_mistake(mistake, types) for mistake in shown)
    return f"<h2>Most confident mistakes</h2><p>{note}</p>{listing}"


def _mistake(mistake: Mistake, types: Sequence[str]) -> str:
    sentence = mistake.sentence
    header = (
        f"<header><b>{mistake.confidence:.1%} sure</b>{mistake.kind}<span>{escape(sentence.origin)}</span></header>"
    )
    chunks = [*mistake.gold, *mistake.predicted]
    first, end = min(chunk.start for chunk in chunks), max(chunk.end for chunk in chunks)
    sides = [
        f'<span>{name}</span><div class="crfkit crfkit-spans" dir="auto">'
        f"{''.join(piece_html(piece, types) for piece in _in_context(sentence, side, first, end))}</div>"
        for name, side in (("gold", mistake.gold), ("predicted", mistake.predicted))
    ]
    return f'<div class="mistake">{header}{"".join(sides)}</div>\n'


def _in_context(sentence: Tagged, chunks: Sequence[Chunk], first: int, end: int) -> Iterator[Piece]:
    """The chunks, within the text around the tokens from `first` to `end`."""
    text, offsets = sentence.text, sentence.offsets
    # The text may be a whole document, whose other lines are not context.
    left, right = offsets[first][0], offsets[end - 1][1]
    before = text[max(left - _CONTEXT, 0) : left].rpartition("\n")[2]
    after = text[right : right + _CONTEXT].partition("\n")[0]
    position = left - len(before)
    yield Piece("…" * (len(before) == _CONTEXT and position > 0))
    for chunk in chunks:
        start, stop = offsets[chunk.start][0], offsets[chunk.end - 1][1]
        yield from (Piece(text[position:start]), Piece(text[start:stop], chunk.type))
        position = stop
    yield Piece(text[position:right] + after + "…" * (len(after) == _CONTEXT and right + _CONTEXT < len(text)))
