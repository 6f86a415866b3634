"""The lossy form in which the package writes values to its files. Compact, which is quicker to compare."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping

from bfcl_package import utils

_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


def logged_json(value: object) -> str:
    return _compact(utils.make_json_serializable(value))


def _logged_attribute(value: object) -> str:
    try:
        # Plain data is logged as it is, and most state is plain.
        return _compact(value)
    except (TypeError, ValueError):
        # The harness logs a deep copy, in which a set may have another order.
        return logged_json(copy.deepcopy(value))


def logged_state(attributes: Mapping[str, object]) -> str:
    return "{" + ",".join(f"{_compact(name)}:{_logged_attribute(value)}" for name, value in attributes.items()) + "}"
