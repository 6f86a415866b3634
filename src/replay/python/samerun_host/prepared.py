"""Starting states that the warm parent builds once, and that each fork then has its own copy of."""

from __future__ import annotations

import json

from . import controls, reads
from .endings import Censor
from .wire import Request

_CAPACITY = 32
NOTHING = object()


class PreparedStates:
    def __init__(self, environment: type) -> None:
        self._key_of = getattr(environment, "prepare_key", None)
        self._prepare = getattr(environment, "prepare", None)
        self._states: dict[str, object] = {}

    def get(self, request: Request) -> object:
        """The state for an `open`, or NOTHING if the attempt must prepare its own."""
        if self._key_of is None or self._prepare is None:
            return NOTHING
        task, settings = json.loads(request["task"]), request["settings"]
        try:
            key = self._key_of(task, settings)
            if key is None:
                return NOTHING
            if key not in self._states:
                controls.apply(request["conditions"], "attempt")
                state = self._prepare(task, settings)
                self._states[key] = NOTHING if reads.take() else state
        except (Exception, Censor):
            # The attempt will meet the same error, and report it.
            return NOTHING
        state = self._states[key] = self._states.pop(key)
        if len(self._states) > _CAPACITY:
            del self._states[next(iter(self._states))]
        return state
