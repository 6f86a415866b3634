"""Remembers PyYAML's analysis of each text, which it makes character by character to choose a style of quoting.

Tools mostly print texts of the starting state, so those are analysed once, before the fork.
"""

from __future__ import annotations

import functools
import importlib
from types import SimpleNamespace

_Emitter = importlib.import_module("yaml.emitter").Emitter
_analyze = _Emitter.analyze_scalar


@functools.lru_cache(maxsize=4096)
def _analysis(text: str, allow_unicode: object) -> object:
    """It depends on nothing else of the emitter."""
    return _analyze(SimpleNamespace(allow_unicode=allow_unicode), text)


def remember_analyses() -> None:
    _Emitter.analyze_scalar = lambda emitter, text: _analysis(text, emitter.allow_unicode)


def analyse_texts_in(value: object) -> None:
    if isinstance(value, str):
        _analysis(value, None)
    elif isinstance(value, (dict, list)):
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            analyse_texts_in(member)
