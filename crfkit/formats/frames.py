"""Tables that are not text: DataFrames, Hugging Face datasets, dict rows and Parquet. Each row becomes a JSON line."""

import json
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

_BATCH_ROWS = 1_000


class TableError(Exception):
    """A fault of the table as a whole. The source puts its name before the message."""


def is_table(data: object) -> bool:
    """Whether this is a pandas or Polars DataFrame, an Arrow table, a Hugging Face dataset, or dicts as rows.

    A dict of columns counts too. An iterator does not, since looking at its first item would use that up.
    """
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    return isinstance(data, Mapping) or any(
        hasattr(type(data), name) for name in ("itertuples", "iter_rows", "to_batches", "column_names")
    )


def table_lines(table: Any, name_labels: bool) -> Iterator[str]:
    """With `name_labels`, the integers of a Hugging Face ClassLabel are replaced by their names."""
    features = getattr(getattr(table, "info", None), "features", None)
    if hasattr(table, "to_batches"):
        return _json_lines(_arrow_rows(table.to_batches(_BATCH_ROWS)), _stored_features(table.schema), name_labels)
    return _json_lines(_rows(table), features.to_dict() if features else {}, name_labels)


def parquet_lines(path: Path, name_labels: bool) -> Iterator[str]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise TableError("reading Parquet needs pyarrow; run pip install 'crfkit[parquet]'") from None
    try:
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file) as parquet:
            rows = _arrow_rows(parquet.iter_batches(_BATCH_ROWS))
            yield from _json_lines(rows, _stored_features(parquet.schema_arrow), name_labels)
    except pyarrow.ArrowException as error:
        cause = " ".join(str(error).split())[:80]
        raise TableError(f"this is not a whole Parquet file ({cause}); download or export it again") from None


def _rows(table: Any) -> Iterable[Any]:
    if hasattr(table, "itertuples"):
        if table.columns.has_duplicates:
            raise TableError("two columns have the same name; rename or drop one")
        if any(name is not None and name not in table.columns for name in table.index.names):
            table = table.reset_index()  # a named index often numbers the sentences
        return (dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False, name=None))
    if hasattr(table, "with_format") and not isinstance(table, Mapping):
        return table.with_format(None)
    if hasattr(table, "iter_rows"):
        return table.iter_rows(named=True)
    if isinstance(table, Mapping):
        return _rows_of_columns(table)
    if not isinstance(table, Iterable):
        raise TableError(f"expected a path, a DataFrame, a dataset or dicts as rows, but got {table!r:.40}")
    return table


def _rows_of_columns(columns: Mapping[Any, Any]) -> Iterable[dict[Any, Any]]:
    if splits := [name for name, values in columns.items() if is_table(values)]:
        raise TableError(f"this holds several tables; choose one, as data[{splits[0]!r}]")
    lengths = {
        None if isinstance(values, str) else getattr(values, "__len__", lambda: None)() for values in columns.values()
    }
    if None in lengths or len(lengths) > 1:
        raise TableError("a dict must hold columns of one length; put a single row in a list")
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _arrow_rows(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    return (row for batch in batches for row in batch.to_pylist())


def _stored_features(schema: Any) -> dict[str, Any]:
    """Hugging Face keeps a dataset's features in the metadata of its Arrow schema."""
    try:
        return dict(json.loads((schema.metadata or {})[b"huggingface"])["info"]["features"])
    except (KeyError, TypeError, ValueError):
        return {}


def _json_lines(rows: Iterable[Any], features: dict[str, Any], name_labels: bool) -> Iterator[str]:
    class_labels = {name: feature for name, feature in features.items() if name_labels and "ClassLabel" in str(feature)}
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise TableError(f"row {number} is no dict, but {row!r:.40}; give rows of one kind")
        named = {str(name): _named(value, class_labels.get(name)) for name, value in row.items()}
        try:
            yield json.dumps(named, ensure_ascii=False, default=_plain, skipkeys=True)
        except (ValueError, RecursionError):
            raise TableError(f"row {number} holds itself or is nested too deep; simplify it") from None


def _named(value: Any, feature: Any) -> Any:
    """The value with the names of its class labels. A negative class marks a token without a label."""
    if feature is None or value is None:
        return value
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(feature, list):
        return [_named(item, feature[0]) for item in value]
    if isinstance(value, list):
        return [_named(item, feature.get("feature", feature)) for item in value]
    if isinstance(value, dict):
        return {key: _named(item, feature.get("feature", feature).get(key)) for key, item in value.items()}
    if feature.get("_type") == "ClassLabel" and isinstance(value, int) and value < len(feature.get("names") or ()):
        return feature["names"][value] if value >= 0 else None
    return value


def _plain(value: Any) -> Any:
    """What JSON can hold of a NumPy array or number, a set, pandas' missing values, or anything else."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=str)
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)
