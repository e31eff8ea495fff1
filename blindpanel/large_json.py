"""JSON of many megabytes. One call of `json.dumps` or `json.loads` would stop every other thread until it is done."""

import io
import json
from typing import Any


def dumps(value: Any, **options: Any) -> bytes:
    """As `json.dumps`, in UTF-8. Only `json.dump` works a piece at a time."""
    written = io.BytesIO()
    text = io.TextIOWrapper(written, "utf-8", newline="")
    json.dump(value, text, **options)
    text.flush()
    return written.getvalue()


def loads(data: bytes) -> Any:
    """Other threads get their turn in the hook."""
    return json.loads(data, object_hook=lambda each: each)
