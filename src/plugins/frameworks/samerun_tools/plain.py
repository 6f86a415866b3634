"""Tools that are plain functions, which get a call's arguments by name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import cast

from samerun_host.reads import Function

from .caller import Call, Run, items_of

_CONTEXT_NAMES = ("context", "ctx", "deps")


def _is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, type)


def _functions_in(tools: object) -> dict[str, object]:
    """An archive chooses among these by name, so nothing private or merely imported is among them."""
    if isinstance(tools, Mapping):
        return dict(tools)
    if isinstance(tools, ModuleType):
        members = vars(tools)
        own = [name for name, each in members.items() if getattr(each, "__module__", None) == tools.__name__]
        return {name: members[name] for name in members.get("__all__", own) if not name.startswith("_")}
    items = items_of(tools)
    if items != [tools] or _is_function(tools):
        return {getattr(getattr(each, "func", each), "__name__", ""): each for each in items}
    if isinstance(tools, type) or type(tools).__module__ == "builtins":
        return {}
    public = (name for name in dir(tools) if not name.startswith("_"))
    return {name: getattr(tools, name) for name in public if inspect.isroutine(inspect.getattr_static(tools, name))}


def _wants_context(parameter: inspect.Parameter, context: object) -> bool:
    kind = type(context)
    is_annotated = kind.__module__ != "builtins" and parameter.annotation in (kind, kind.__name__)
    return is_annotated or parameter.name in _CONTEXT_NAMES


class PlainCaller:
    def __init__(self, tools: object, make_context: object) -> None:
        found = _functions_in(tools).items()
        self.functions = {name: each for name, each in found if _is_function(each) and each is not make_context}

    def call(self, call: Call, run: Run) -> object:
        context = run.context
        if call.tool not in self.functions:
            raise LookupError(f"no tool named {call.tool}")
        function = self.functions[call.tool]
        parameters = inspect.signature(cast(Callable[[], object], function)).parameters.values()
        given = {each.name: context for each in parameters if context is not None and _wants_context(each, context)}
        return cast(Function, function)(**{**given, **call.arguments})
