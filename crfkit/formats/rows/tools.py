"""The exports of annotation tools, in which only some records are finished, or several people labelled one."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from crfkit.errors import CrfkitWarning
from crfkit.formats.evidence.fields import Fields
from crfkit.formats.evidence.names import is_input_name
from crfkit.formats.evidence.spans import has_offsets, has_studio_regions
from crfkit.formats.source import Source

Objects = Iterable[tuple[int, Fields]]

LATEST = "latest"
_VERDICTS = ("accept", "reject", "ignore")
_STUDIO_FIELDS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "ground_truth")
_TASK_FIELDS = frozenset(("id", "data", "meta", "predictions"))  # of a task as it is imported
_VIEWS_WITHOUT_SPANS = ("classification", "choice", "text_input")  # in these, Prodigy asks about the whole text


class Export(NamedTuple):
    objects: Objects
    tool: str | None = None  # a tool leaves out the field of spans where a finished record has none
    spans: str | None = None  # the field of spans, where the tool fixes it


def open_export(source: Source, sample: Sequence[Fields], objects: Objects, labelled: bool) -> Export:
    """Flat records. Of labelled ones, only those that an annotator finished; a tagger gets them all."""
    if any(map(_is_studio_task, sample)):
        if not labelled:
            return Export(((line, _task_data(task)) for line, task in objects), "Label Studio")
        tasks = ((line, _versions(source, line, task)) for line, task in objects)
        return Export(_finished(source, tasks), "Label Studio", "result")
    if labelled and any(map(_is_studio_row, sample)):
        return Export(_finished(source, _rows_by_task(objects)), "Label Studio")
    if labelled and any(map(_is_signed_by_users, sample)):
        return Export(_finished(source, ((line, _by_user(fields)) for line, fields in objects)), "doccano")
    source.refuse("annotator", because="the file does not say who annotated what")
    verdicts = [fields["answer"] for fields in sample if fields.get("answer") is not None]
    has_verdicts = bool(verdicts) and all(verdict in _VERDICTS for verdict in verdicts)
    if labelled and (has_verdicts or any("_input_hash" in fields for fields in sample)):
        return Export(_accepted(source, objects) if has_verdicts else objects, "Prodigy")
    return Export(objects)


def _accepted(source: Source, objects: Objects) -> Objects:
    kept = left_out = 0
    has_classes = False
    for line, fields in objects:
        is_about_spans = "spans" in fields or fields.get("_view_id") not in _VIEWS_WITHOUT_SPANS
        if fields.get("answer") == "accept" and is_about_spans:
            kept += 1
            # In the binary interface the annotator judged one span, and said nothing of the rest.
            yield line, fields | {"partial": True} if fields.get("_view_id") == "ner" else fields
        else:
            left_out += 1
            has_classes |= not is_about_spans
    _report(source, kept, left_out, "not accepted" + " or only classified" * has_classes)


def _is_signed_by_users(fields: Fields) -> bool:
    """Version 1.0 of doccano wrote the spans of all its users in one list."""
    return any("user" in span and has_offsets(span) for span in _dicts(fields.get("annotations"))[:1])


def _by_user(fields: Fields) -> list[Fields]:
    spans = _dicts(fields.get("annotations"))
    users = dict.fromkeys(str(span.get("user")) for span in spans)
    versions = [
        fields | {"annotator": user, "annotations": [span for span in spans if str(span.get("user")) == user]}
        for user in users
    ]
    return versions or [fields]


def _is_studio_task(fields: Fields) -> bool:
    """Other records have a field named `data` too, beside a text of their own."""
    if not isinstance(data := fields.get("data"), dict):
        return False
    results = (annotation for name in ("annotations", "completions") for annotation in _dicts(fields.get(name)))
    if any("result" in annotation for annotation in results):
        return True
    if any(is_input_name(name) and name != "data" for name in fields):
        return False
    return "annotations" in fields or fields.keys() <= _TASK_FIELDS or any(map(is_input_name, data))


def _is_studio_row(fields: Fields) -> bool:
    """A row of JSON-MIN or CSV, which have one for each annotation of a task."""
    if "annotation_id" in fields or "lead_time" in fields:
        return True
    return "id" in fields and ("annotator" in fields or any(map(has_studio_regions, fields.values())))


def _task_data(task: Fields) -> Fields:
    data = task["data"] if isinstance(task.get("data"), dict) else task
    return ({"id": task["id"]} if "id" in task else {}) | data


def _dicts(value: Any) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _versions(source: Source, line: int, task: Fields) -> list[Fields]:
    """A flat record for each annotation that was not cancelled. Drafts and a model's predictions are none."""
    return [
        _task_data(task)
        | {name: annotation.get(name) for name in ("created_at", "updated_at", "ground_truth")}
        | {"annotator": annotation.get("completed_by"), "result": _regions(source, line, annotation)}
        for annotation in _dicts(task.get("annotations") or task.get("completions"))
        if not (annotation.get("was_cancelled") or annotation.get("skipped"))
    ]


def _regions(source: Source, line: int, annotation: Fields) -> list[Fields]:
    """The stretches of text among the results. A choice or a comment about a labelled stretch repeats its offsets."""
    results = [result for result in _dicts(annotation.get("result")) if isinstance(result.get("value"), dict)]
    results = [result for result in results if "start" in result["value"]]
    if len({str(result.get("to_name")) for result in results}) > 1:
        raise source.error(line, "this task has spans in several texts; export JSON-MIN, which keeps them apart")
    regions = [result["value"] for result in results]
    labelled = [(region["start"], region.get("end")) for region in regions if "labels" in region]
    return [region for region in regions if "labels" in region or (region["start"], region.get("end")) not in labelled]


def _rows_by_task(objects: Objects) -> Iterator[tuple[int, list[Fields]]]:
    tasks: dict[object, tuple[int, list[Fields]]] = {}
    for line, fields in objects:
        is_version = fields.get("annotation_id") not in (None, "") and "id" in fields
        _, versions = tasks.setdefault(str(fields["id"]) if is_version else line, (line, []))
        has_author = any(fields.get(name) not in (None, "") for name in ("annotator", "annotation_id"))
        has_marks = any(isinstance(value, list) and value for value in fields.values())
        if (has_author or has_marks) and fields.get("was_cancelled") not in (True, "True", "true"):
            versions.append(fields)
    return iter(tasks.values())


def _finished(source: Source, tasks: Iterable[tuple[int, list[Fields]]]) -> Objects:
    kept = left_out = 0
    for line, versions in tasks:
        if source.annotator not in (None, LATEST):
            versions = [version for version in versions if source.annotator in _author_names(version)]
        if versions:
            kept += 1
            chosen = _one_version(source, line, versions)
            yield line, {name: value for name, value in chosen.items() if name not in _STUDIO_FIELDS}
        else:
            left_out += 1
    by_whom = "" if source.annotator in (None, LATEST) else f" by {source.annotator!r}"
    _report(source, kept, left_out, f"cancelled or not annotated{by_whom}")


def _one_version(source: Source, line: int, versions: list[Fields]) -> Fields:
    if source.annotator is None:
        versions = [version for version in versions if version.get("ground_truth")] or versions
        if len(versions) > 1 and len(set(map(_marks, versions))) > 1:
            names = dict.fromkeys([LATEST, *(name for version in versions for name in _author_names(version)[:1])])
            flags = " or ".join(f"--annotator {name}" for name in list(names)[:4] if name.isprintable())
            raise source.error(line, f"this task has {len(versions)} annotations that differ; choose with {flags}")
    return max(
        reversed(versions), key=lambda version: str(version.get("updated_at") or version.get("created_at") or "")
    )


def _marks(version: Fields) -> frozenset[str]:
    regions = (region for value in version.values() for region in _dicts(value))
    keys = ("start", "end", "labels", "start_offset", "end_offset", "label")
    return frozenset(json.dumps([region.get(key) for key in keys]) for region in regions)


def _author_names(version: Fields) -> list[str]:
    author = version.get("annotator")
    names = [author.get("email"), author.get("id")] if isinstance(author, dict) else [author]
    return [str(name).removesuffix(".0") for name in names if name not in (None, "")]


def _report(source: Source, kept: int, left_out: int, reason: str) -> None:
    if left_out and not kept:
        raise source.error(None, f"every record is {reason}; export finished annotations")
    if left_out:
        message = f"{source.name}: left out {left_out:,} of {kept + left_out:,} records as {reason}"
        warnings.warn(message, CrfkitWarning, stacklevel=2)
