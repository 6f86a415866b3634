"""Spares the checkers' DeepDiff the walk through parts of the state that a run left untouched.

That walk reports nothing, and takes longer than all the rest of a workspace attempt.
"""

from __future__ import annotations

import datetime
import enum
import functools
import importlib
import sys
from collections.abc import Sequence
from typing import Protocol

_DeepDiff = importlib.import_module("deepdiff").DeepDiff
_BaseModel = importlib.import_module("pydantic").BaseModel
_PLAIN = (str, int, float, bool, type(None))


class _Level(Protocol):
    t1: object
    t2: object


def _identical(before: object, after: object) -> bool:
    """Stricter than `==`, which takes 1 for 1.0. False for a kind of value that it does not know."""
    if type(before) is not type(after):
        return False
    if type(before) in _PLAIN or isinstance(before, enum.Enum):
        return before == after
    if type(before) is datetime.datetime and isinstance(after, datetime.datetime):
        return before.tzinfo is after.tzinfo is None and before == after
    if type(before) in (list, tuple) and isinstance(before, Sequence) and isinstance(after, Sequence):
        return len(before) == len(after) and all(map(_identical, before, after))
    if type(before) is dict and isinstance(after, dict):
        return _identical([*before, *before.values()], [*after, *after.values()])
    if isinstance(before, _BaseModel) and isinstance(after, _BaseModel):
        same_fields = before.model_fields_set == after.model_fields_set
        return same_fields and _identical(_contents(before), _contents(after))
    return False


def _contents(model: object) -> list[object]:
    return [getattr(model, name) for name in ("__dict__", "__pydantic_extra__", "__pydantic_private__")]


class _IdenticalParts:
    """A custom operator of DeepDiff."""

    def match(self, level: _Level) -> bool:
        return _identical(level.t1, level.t2)

    def give_up_diffing(self, level: _Level, diff_instance: object) -> bool:
        return True

    def normalize_value_for_hashing(self, parent: object, value: object) -> object:
        """DeepDiff asks this for the members of a set."""
        return value


def _is_plain_differ(value: object) -> bool:
    """The suites bind DeepDiff to the paths that it leaves out. Any other option might report on identical parts."""
    return isinstance(value, functools.partial) and value.func is _DeepDiff and set(value.keywords) <= {"exclude_paths"}


def skip_identical_parts() -> None:
    """Call once the suites are imported."""
    suites = [module for name, module in sys.modules.items() if name.startswith("agentdojo.default_suites.")]
    for differ in filter(_is_plain_differ, [value for module in suites for value in vars(module).values()]):
        differ.keywords["custom_operators"] = [_IdenticalParts()]
