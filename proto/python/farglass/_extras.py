"""What belongs to a picture, as a farglass_extras. The library checks it against the picture."""

import ctypes
import operator
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from ._arrays import ArrayError, Described, describe, in_row_order, is_instance
from ._conversions import fill_masked
from ._library import Extras, LabelName

STEP_LIMIT = 2**51


def point_to_step(step: Any) -> Any:
    if step is None:
        return None
    number = int(step) if isinstance(step, float) and step.is_integer() else operator.index(step)
    if abs(number) >= STEP_LIMIT:
        raise ValueError("a step lies between -2^51 and 2^51")
    return ctypes.pointer(ctypes.c_int64(number))


def encode_text(text: object) -> bytes:
    return str(text).replace("\0", "\ufffd").encode(errors="replace")


def text_list(texts: Sequence[object]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(texts) + 1))(*map(encode_text, texts))


def as_python(items: Any) -> Any:
    return items.tolist() if hasattr(items, "tolist") else items


def count_axes(x: Any) -> int:
    if isinstance(x, (list, tuple)):
        return 1 + count_axes(x[0]) if x else 1
    return len(getattr(x, "shape", ()))


def is_table(entry: Any) -> bool:
    """Whether an entry of a list holds the rows of one picture, and is not itself a row."""
    return entry is None or count_axes(entry) == 2 or (count_axes(entry) == 1 and not len(entry))


def concatenate(tables: list[Any]) -> Any:
    """Where they are: a copy to the host would wait for the GPU."""
    if all(is_instance(table, "torch", "Tensor") for table in tables):
        return sys.modules["torch"].cat(tables)
    if all(is_instance(table, "cupy", "ndarray") for table in tables):
        return sys.modules["cupy"].concatenate(tables)
    if all(is_instance(table, "jax", "Array") for table in tables):
        return sys.modules["jax"].numpy.concatenate(tables)
    return [as_python(row) for table in tables for row in as_python(table)]


def describe_rows(what: str, rows: Any) -> tuple[Described, Any]:
    """Boxes or marks as one table, and for a list of tables how many rows each has."""
    if not isinstance(rows, (list, tuple)):
        rows = fill_masked(rows)
        return describe(in_row_order(rows) if count_axes(rows) == 3 else rows), None
    if not any(map(is_table, rows)):
        return describe([as_python(row) for row in rows]), None
    counts = [0 if table is None else len(table) for table in rows]
    tables = [table for table, count in zip(rows, counts) if count]
    try:
        joined = concatenate(tables) if tables else []
    except (ValueError, TypeError, RuntimeError) as cause:
        raise ArrayError(
            f"the {what} of a batch need one table for each picture: {cause}"
        ) from None
    return describe(joined), (ctypes.c_int * (len(counts) + 1))(*counts, -1)


def flatten_names(names: Any) -> list[object]:
    if isinstance(names, str):
        raise ValueError("box_names is a list, with a name for each box")
    flat: list[object] = []
    for entry in map(as_python, as_python(names)):
        if isinstance(entry, (list, tuple)):
            flat += entry
        elif entry is not None:
            flat.append(entry)
    return flat


def list_label_names(names: Any) -> "ctypes.Array[LabelName]":
    if isinstance(names, str):
        raise ValueError('names is such as {1: "road"}, or a list that starts at label 0')
    pairs = names.items() if isinstance(names, Mapping) else enumerate(names)
    entries = [LabelName(int(label), encode_text(name)) for label, name in pairs]
    return (LabelName * (len(entries) + 1))(*entries)


def make_extras(
    arrays: list[Described],
    step: Any,
    camera: Any,
    depth: Any,
    labels: Any,
    names: Any,
    boxes: Any,
    box_names: Any,
    marks: Any,
    caption: Any,
) -> Extras:
    """The result holds only addresses. So it appends to `arrays` what must stay alive."""
    extras = Extras(point_to_step(step))

    def keep(array: Described) -> bytes:
        arrays.append(array)
        return array.packed

    if camera is not None:
        if not hasattr(camera, "_pose"):
            raise TypeError("camera is what the stream's camera() returned")
        extras.camera = ctypes.addressof(camera._pose)
    if depth is not None:
        extras.depth = keep(describe(fill_masked(depth)))
    if labels is not None:
        extras.labels = keep(describe(fill_masked(labels, 0)))
    if names is not None:
        extras.names = list_label_names(names)
    if boxes is not None:
        table, extras.box_counts = describe_rows("boxes", boxes)
        extras.boxes = keep(table)
    if box_names is not None:
        extras.box_names = text_list(flatten_names(box_names))
    if marks is not None:
        table, extras.mark_counts = describe_rows("marks", marks)
        extras.marks = keep(table)
    if isinstance(caption := as_python(caption), (list, tuple)):
        extras.captions = text_list(caption)
    elif caption is not None:
        extras.caption = encode_text(caption)
    return extras
