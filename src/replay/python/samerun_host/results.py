"""Checks the shape of what an environment's `state` and `verdict` return. A ValueError says what is wrong."""

from __future__ import annotations

from collections.abc import Mapping

from .values import exact_json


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
            raise ValueError(f"state()[{name!r}]: {error}; return plain values, lists and dicts") from None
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
