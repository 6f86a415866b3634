"""Replays cells through `AppWorld.execute`, on its real apps."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from appworld_setup import EXPERIMENT, Task, start_world  # isort: skip  (it sets AppWorld's root before the import)

from appworld import __version__, evaluate_task
from appworld.apps import get_all_apps
from appworld.common.utils import import_models_module
from appworld_requests import RequestWatcher
from appworld_rows import Tables, rows_after, rows_of
from appworld_tokens import SeedEvidence, fit_seed, unissued_token
from samerun_host.endings import CapReached, Censor
from samerun_host.processes import in_a_copy

Result = dict[str, object]

_FAILED = "Execution failed. Traceback:\n"
_TIMED_OUT = re.compile(r"xecution timed out after \d+ seconds\.\s*$")
_EXPORT = Path("export")


def _streams_in(folder: Path) -> dict[str, str]:
    return {app: (folder / f"{app}.jsonl").read_bytes().decode() for app in get_all_apps()}


class Environment:
    def __init__(self, task: Task, settings: Mapping[str, object]) -> None:
        self._world = start_world(task, settings)
        self._requests = RequestWatcher(self._world.requester)
        self._output = ""
        # An oracle in this process binds the models to other databases, so hold on to the world's own.
        bound = {app: import_models_module(app).SQLModel.db for app in get_all_apps()}
        self._connections = {app: database.connection for app, database in bound.items()}
        self._trackers = {app: database.tracker for app, database in bound.items()}

    def execute(self, code: str) -> str:
        try:
            self._output = self._world.execute(code)
        except Exception as error:
            # A cell's own errors come back as text. This one is AppWorld's, and may have left `open` switched off.
            self._world.safety_guard.disable()
            raise Censor(f"AppWorld raised {type(error).__name__} while running or saving a cell") from None
        result = self._world.shell.last_execution_result
        if result is not None and isinstance(result.error_in_exec, MemoryError):
            raise CapReached("a cell ran out of memory")
        return self._output

    def step_details(self) -> Result:
        details: Result = {"requests": self._requests.take()}
        if self._output.startswith(_FAILED):
            details["failed"] = True
            if _TIMED_OUT.search(self._output):
                details["timedOut"] = True
        return details

    def snapshot(self) -> Result:
        tables = [rows_of(app, connection) for app, connection in self._connections.items()]
        return {
            "tables": {name: table for each in tables for name, table in each.items()},
            "deltas": _streams_in(Path(self._world.output_db_home_path_on_disk)),
            "explicitDeltas": self._export("retained"),
        }

    def verdict(self) -> Result:
        # The host does not fork a process that has threads. AppWorld's only serve requests, and the oracle makes none.
        return in_a_copy(self._evaluate)

    def invoke(self, name: str, arguments: Result) -> object:
        if name == "oracle":
            return self._evaluate()
        if name == "export":
            return self._export(str(arguments.get("from")))
        if name == "credentials":
            return self._define_credentials(str(arguments.get("app")))
        if name == "examine-archive":
            return self._examine(cast(dict[str, str], arguments["streams"]), cast(SeedEvidence, arguments["tokens"]))
        return {"unknown": f"AppWorld offers no {name}"}

    def close(self) -> None:
        self._world.close()

    def _evaluate(self) -> Result:
        try:
            tests = evaluate_task(self._world.task_id, experiment_name=EXPERIMENT, save_report=False)
            results = [(tests.passes, True), (tests.failures, False)]
        except MemoryError:
            raise CapReached("the oracle ran out of memory") from None
        except Exception as error:
            # Its message may quote the task's protected code or data.
            return {"unknown": f"AppWorld's evaluator raised {type(error).__name__}"}
        return {
            "success": tests.success,
            "total": tests.num_tests,
            "tests": [{"name": test["requirement"], "passed": passed} for group, passed in results for test in group],
        }

    def _export(self, source: str) -> dict[str, str]:
        """`bound` is AppWorld's own export, of whichever databases the models are bound to now."""
        if source == "bound":
            self._world._save_state(str(_EXPORT))
        elif source == "retained":
            _EXPORT.mkdir(exist_ok=True)
            for app, tracker in self._trackers.items():
                tracker.save(str(_EXPORT / f"{app}.jsonl"))
        else:
            return {"unknown": 'an export is from "bound" or "retained"'}
        return _streams_in(_EXPORT)

    def _define_credentials(self, app: str) -> Result:
        """Gives cells the run's first token as `shared`, its last as `current`, and a new one as `distinct`."""
        tokens = self._requests.tokens[app]
        if len(tokens) < 2:
            return {"unknown": f"the run logged in to {app} fewer than two times"}
        self._world.shell.user_ns.update(shared=tokens[0], current=tokens[-1], distinct=unissued_token(app, tokens[0]))
        return {"logins": len(tokens)}

    def _examine(self, streams: dict[str, str], tokens: SeedEvidence) -> Result:
        tables: Tables = {}
        problems = []
        for app in filter(streams.__contains__, get_all_apps()):
            try:
                tables.update(rows_after(app, streams[app]))
            except ValueError as error:
                problems.append(str(error))
        seed = fit_seed(tokens, self._world.task.datetime)
        return {"tables": tables, "problems": problems, "seed": seed, "version": __version__}
