"""Between BFCL's call strings and tool calls with named arguments, for agents and for exports."""

from __future__ import annotations

import ast
import inspect
import json
from collections.abc import Iterable, Mapping

from bfcl_package import data_folder, handler_utils, json_lines

_SCHEMA_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def call_string(tool: str, arguments: Mapping[str, object]) -> str:
    """As the package's own handlers write a function call."""
    [code] = handler_utils.convert_to_function_call([{tool: json.dumps(arguments)}])
    return str(code)


def named_call(code: str, backends: Iterable[object]) -> dict[str, object] | None:
    """None unless the string is one call, with plain values. Nothing in it is run."""
    try:
        call = ast.parse(code.strip(), mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            return None
        methods = [getattr(backend, call.func.id) for backend in backends if hasattr(backend, call.func.id)]
        names = list(inspect.signature(methods[-1]).parameters) if methods else []
        given = [*zip(names, call.args), *((keyword.arg, keyword.value) for keyword in call.keywords)]
        arguments = {name: ast.literal_eval(value) for name, value in given if name is not None}
        json.dumps(arguments, allow_nan=False)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return None
    is_whole = len(arguments) == len(call.args) + len(call.keywords)
    return {"tool": call.func.id, "arguments": arguments} if is_whole else None


def _as_json_schema(node: object) -> object:
    if not isinstance(node, dict):
        return node
    return {
        key: _SCHEMA_TYPES.get(value, value) if key == "type" and isinstance(value, str) else _as_json_schema(value)
        for key, value in node.items()
    }


def tool_schemas(backends: Iterable[object]) -> list[object]:
    """The documents of a case's backends, each of which is in a file that is named like its module."""
    folder = data_folder / "multi_turn_func_doc"
    files = [folder / f"{type(backend).__module__.rpartition('.')[2]}.json" for backend in backends]
    return [
        {
            "type": "function",
            "function": {key: _as_json_schema(tool[key]) for key in ("name", "description", "parameters")},
        }
        for path in files
        for tool in json_lines(path)
    ]
