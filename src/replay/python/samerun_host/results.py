"""Turns what an environment's methods return or raise into replies. A ValueError says what is wrong with a shape."""

from __future__ import annotations

import json
from collections.abc import Mapping

from .state import exact_json


def _printable(value: object) -> object:
    """What stands in JSON for a value that has no form there. NumPy's own text leaves out an array's middle."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def as_output(value: object) -> str:
    """A tool's result as the text that an agent would have seen."""
    return value if isinstance(value, str) else json.dumps(value, default=_printable)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _flag(value: object, what: str) -> bool:
    if not isinstance(value, bool) and type(value).__name__ not in ("bool", "bool_"):
        raise ValueError(f"{what} must be True or False, not a {type(value).__name__}")
    return bool(value)


def tables_of(state: object) -> dict[str, object]:
    if not isinstance(state, Mapping):
        raise ValueError(f'state() must return rows by table, like {{"orders": [...]}}, not a {type(state).__name__}')
    tables: dict[str, object] = {}
    for name, rows in state.items():
        if not isinstance(name, str) or not isinstance(rows, (list, tuple)):
            raise ValueError(f"state()[{name!r}] must be a list of rows under a text name; wrap one value in a list")
        try:
            tables[name] = {"form": "rows", "json": exact_json(rows)}
        except (TypeError, RecursionError) as error:
            cause = error if isinstance(error, TypeError) else "it holds itself, or is nested too deeply"
            raise ValueError(f"state()[{name!r}]: {cause}; return plain values, lists and dicts") from None
    return tables


def verdict_reply(value: object) -> dict[str, object]:
    if value is None:
        return {"unknown": "the environment gave no verdict"}
    if isinstance(value, Mapping) and "unknown" in value:
        return {"unknown": str(value["unknown"])}
    if not isinstance(value, Mapping) or "success" not in value:
        raise ValueError('verdict() must return a dict like {"success": True, "tests": {"name": True}}')
    verdict = {key: value[key] for key in ("passed", "failed", "total", "parts", "diagnostics") if key in value}
    verdict["success"] = _flag(value["success"], 'verdict()["success"]')
    if not isinstance(verdict.get("diagnostics"), (str, type(None))):
        verdict["diagnostics"] = exact_json(verdict["diagnostics"])
    tests = value.get("tests")
    if tests is not None:
        if not isinstance(tests, (Mapping, list)):
            raise ValueError('verdict()["tests"] must map each test\'s name to True or False')
        pairs = tests.items() if isinstance(tests, Mapping) else [(test["name"], test["passed"]) for test in tests]
        flags = [(str(name), _flag(passed, f"the result of test {name!r}")) for name, passed in pairs]
        passes = sum(passed for _, passed in flags)
        verdict = {"passed": passes, "failed": len(flags) - passes, "total": len(flags), **verdict}
        verdict["tests"] = [{"name": name, "passed": passed} for name, passed in flags]
    return {"verdict": verdict}
