"""One attempt: an instance of the environment, and the operations on it."""

from __future__ import annotations

import contextlib
import copy
import inspect
import json
import os
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, cast

from . import clock, controls, entropy, generators, processes, provenance, reads, results, tape
from .endings import CapReached, SetupError
from .inspection import inspect_process
from .loader import place_of
from .results import as_output, describe
from .wire import Request

if TYPE_CHECKING:
    from .event_loop import EventLoop

Result = dict[str, object]

_PLAIN = (str, dict, list, bool, int, float, type(None))


class Blueprint:
    """What the parent works out once about the environment's class."""

    def __init__(self, environment: type, file: str) -> None:
        self.environment = environment
        self.file = file
        self.parameters = frozenset(inspect.signature(environment.__init__).parameters)  # type: ignore[misc]
        self.takes_prepared = "prepared" in self.parameters
        self.is_async = any(inspect.iscoroutinefunction(member) for _, member in inspect.getmembers(environment))

    def prepare(self, request: Request) -> object:
        """`prepare` gets a task and settings of its own, since the constructor may run in another process."""
        return self.environment.prepare(json.loads(request["task"]), copy.deepcopy(request["settings"]))  # type: ignore[attr-defined]


class Preparation:
    """Runs `prepare` for an `open` that is still to be performed, and keeps what came of it."""

    def __init__(self, blueprint: Blueprint, request: Request) -> None:
        modules_before = len(sys.modules)
        self._state: object = None
        self._error: BaseException | None = None
        before = processes.Footprint()
        controls.apply(request["conditions"], "attempt")
        try:
            self._state = blueprint.prepare(request)
        except BaseException as error:
            self._error = error
        self.reads = reads.take()
        self.module_count = len(sys.modules)
        self.sources = provenance.module_sources(list(sys.modules)[modules_before:])
        self.drew = bool(self.reads) or tape.has_drawn()
        # A state that depends on a draw or the clock belongs to this one attempt.
        self.can_be_shared = self._error is None and not self.drew and not before.has_grown()

    def state(self) -> object:
        if self._error is not None:
            raise self._error
        return self._state


def _value_or_unknown(value: object, key: str, text: Callable[[object], object]) -> Result:
    return dict(value) if isinstance(value, Mapping) and set(value) == {"unknown"} else {key: text(value)}


class Attempt:
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._preparation: Preparation | None = None
        self._instance: object = None
        self._loop: EventLoop | None = None
        self._seed: int | None = None
        self._reseed = False
        self._python_booleans = False
        self._sent_tables: Mapping[str, object] = {}
        self._module_count = len(sys.modules)
        self._sources: dict[str, str] = {}

    def start_from(self, preparation: Preparation) -> Attempt:
        self._preparation, self._module_count = preparation, preparation.module_count
        self._sources = preparation.sources
        return self

    def perform(self, request: Request) -> Result:
        try:
            return cast(Result, getattr(self, f"_{request['op']}")(request))
        except MemoryError:
            raise CapReached("the environment ran out of memory") from None
        except Exception as error:
            what = "its constructor" if request["op"] == "open" else f"its {request['op']}"
            raise SetupError(f"{self._blueprint.file}: {what} failed: {describe(error)}{place_of(error)}") from None

    def close(self) -> None:
        instance, self._instance = self._instance, None
        if hasattr(instance, "close"):
            self._finish(instance.close())

    def _event_loop(self) -> EventLoop:
        from .event_loop import EventLoop

        self._loop = self._loop or EventLoop()
        return self._loop

    def _finish(self, value: object) -> object:
        # Asking whether a type is awaitable fills caches, which each fork would do anew.
        is_plain = type(value) in _PLAIN
        return value if is_plain or not inspect.isawaitable(value) else self._event_loop().finish(value)

    def _construct(self, task: object, extras: Result) -> object:
        environment = self._blueprint.environment
        initialize = environment.__init__  # type: ignore[misc]
        if initialize is object.__init__ and environment.__new__ is object.__new__:  # type: ignore[comparison-overlap]
            return environment()
        if self._blueprint.parameters == {"self"}:
            raise SetupError(f"{self._blueprint.file}: Environment takes no task; define __init__(self, task)")
        if inspect.iscoroutinefunction(initialize):
            instance: object = object.__new__(environment)
            self._finish(initialize(instance, task, **extras))
            return instance
        with self._event_loop().at_hand() if self._blueprint.is_async else contextlib.nullcontext():
            return environment(task, **extras)

    def _has(self, method: str) -> bool:
        return callable(getattr(self._instance, method, None))

    def _accepts(self, method: str, arguments: tuple[object, ...]) -> bool:
        try:
            inspect.signature(getattr(self._instance, method)).bind(*arguments)
        except TypeError:
            return False
        return True

    def _call(self, method: str, *arguments: object) -> object:
        return self._finish(getattr(self._instance, method)(*arguments))

    def _checked(self, check: Callable[[object], Result], value: object) -> Result:
        try:
            return check(value)
        except ValueError as error:
            raise SetupError(f"{self._blueprint.file}: {error}") from None

    def _open(self, request: Request) -> Result:
        self.close()
        blueprint, conditions, task = self._blueprint, request["conditions"], json.loads(request["task"])
        self._seed, self._reseed, self._sent_tables = conditions["seed"], conditions["reseedEachStep"], {}
        preparation, self._preparation = self._preparation, None
        earlier_reads = preparation.reads if preparation else []
        # After a `prepare` that drew, the generators must go on from where it left them.
        if not (preparation and preparation.drew):
            controls.apply(conditions, "attempt")
        self._python_booleans = request["settings"].get("python_booleans") is True
        extras: Result = {"settings": request["settings"]} if "settings" in blueprint.parameters else {}
        if blueprint.takes_prepared:
            extras["prepared"] = preparation.state() if preparation else blueprint.prepare(request)
        self._instance = self._construct(task, extras)
        opened: Result = {}
        if self._has("databases"):
            files = cast(Mapping[str, str], self._call("databases"))
            opened["databases"] = {name: os.path.abspath(path) for name, path in files.items()}
        opened.update(controls.usage(), **tape.import_usage())
        if earlier_reads:
            opened["reads"] = [*earlier_reads, *cast(list[object], opened.get("reads", []))]
        return opened

    def _step(self, request: Request) -> Result:
        action = request["action"]
        is_cell = action["kind"] == "cell"
        method = "execute" if is_cell else "call"
        if not self._has(method):
            kind = "code cells" if is_cell else "tool calls"
            raise SetupError(f"{self._blueprint.file}: the archive has {kind}, but Environment has no method {method}")
        arguments = (action["code"],) if is_cell else (action["tool"], json.loads(action["arguments"]))
        if self._reseed and self._seed is not None:
            generators.seed(self._seed)
        # This is the moment at which reseeding could make a difference.
        generators.look()
        reads.take()
        tape.begin_step()
        try:
            value = self._call(method, *arguments)
        except MemoryError:
            raise
        except Exception as error:
            if isinstance(error, TypeError) and not self._accepts(method, arguments):
                signature = "execute(self, code)" if is_cell else "call(self, tool, arguments)"
                raise SetupError(f"{self._blueprint.file}: {error}; define it as {signature}") from None
            result: Result = {"output": describe(error), "failed": True}
        else:
            result = {"output": as_output(str(value) if self._python_booleans and isinstance(value, bool) else value)}
        result.update(controls.usage())
        if self._has("step_details"):
            result.update(cast(Result, self._call("step_details") or {}))
        return result

    def _snapshot(self, _: Request) -> Result:
        position, saved = generators.position(), generators.Saved()
        snapshot: Result = {}
        if self._has("snapshot"):
            snapshot = dict(cast(Result, self._call("snapshot")))
        elif self._has("state"):
            snapshot = {"tables": self._checked(results.tables_of, self._call("state"))}
        # Looking must not change what later steps draw.
        generators.look()
        saved.restore()
        if "tables" in snapshot:
            tables, before = cast(Mapping[str, object], snapshot["tables"]), self._sent_tables
            snapshot["tables"] = {name: None if before.get(name) == table else table for name, table in tables.items()}
            # The environment may hand over the same dicts again, changed in place.
            self._sent_tables = copy.deepcopy(dict(tables))
        return {**snapshot, "rng": position}

    def _grade(self) -> Result:
        reads.take()
        try:
            value = self._call("verdict")
        except MemoryError:
            raise CapReached("the oracle ran out of memory") from None
        except Exception as error:
            return {"unknown": f"the oracle failed: {describe(error)}{place_of(error)}"}
        return {**self._checked(results.verdict_reply, value), **controls.usage()}

    def _verdict(self, request: Request) -> Result:
        if not self._has("verdict"):
            return {"unknown": "the environment has no verdict()"}
        if not request.get("inPlace") and processes.can_fork():
            return processes.in_a_copy(self._grade)
        saved = generators.Saved()
        try:
            return self._grade()
        finally:
            generators.look()
            saved.restore()

    def _decode(self, _: Request) -> Result:
        if not self._has("decode"):
            return {"unknown": "the environment has no decoder"}
        return _value_or_unknown(self._call("decode"), "decoded", str)

    def _set(self, request: Request) -> Result:
        if "seed" in request:
            self._seed = request["seed"]
            generators.seed(request["seed"])
        if "clock" in request:
            clock.set_times(request["clock"])
        if "entropySeed" in request:
            entropy.pin(request["entropySeed"], "attempt")
        self._reseed = request.get("reseedEachStep", self._reseed)
        return {"rng": generators.position()}

    def _invoke(self, request: Request) -> Result:
        if not self._has("invoke"):
            return {"unknown": f"the environment has no invoke(), so it offers no {request['name']}"}
        value = self._call("invoke", request["name"], json.loads(request["arguments"]))
        return _value_or_unknown(value, "value", json.dumps)

    def _inspect(self, request: Request) -> Result:
        value = inspect_process(request["name"], json.loads(request["arguments"]), self._instance)
        return _value_or_unknown(value, "value", json.dumps)

    def _end(self, _: Request) -> Result:
        self.close()
        grew = len(sys.modules) > self._module_count
        later = provenance.module_sources(list(sys.modules)[self._module_count :]) if grew else {}
        sources = self._sources | later
        return {"generatorsUntouched": generators.are_untouched(), **({"sources": sources} if sources else {})}
