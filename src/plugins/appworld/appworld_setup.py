"""Imports AppWorld once, and starts its worlds in the scratch folder."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from samerun_host.endings import SetupError

# Starting a world deletes its task's output folder, so the root is never the user's. It is relative because
# AppWorld takes any path with "memory" in it for an in-memory database.
os.environ.update(APPWORLD_ROOT=".", APPWORLD_CACHE=".appworld", IPYTHONDIR=".ipython")

try:
    import appworld
    from appworld.apps import get_all_apps
    from appworld.common.constants import DB_VERSION
    from appworld.common.utils import import_apis_module
    from appworld.requester import _get_api_name_to_doc

    # AppWorld would do this on first use, and so in every attempt.
    for _app in get_all_apps():
        import_apis_module(_app)
        _get_api_name_to_doc(_app, include_private_apis=True)
except ImportError as error:
    raise SetupError(
        f'this AppWorld cannot be used ({error}); it must be a 0.1 release on which "appworld install" has been run'
    ) from None

EXPERIMENT = "samerun"
DEFAULT_CELL_TIMEOUT = 60
# The constructor's options that change what a cell does.
_OPTIONS = {
    "add_login_shortcut": bool,
    "allow_datetime_change": bool,
    "max_api_calls_per_interaction": int,
    "max_interactions": int,
    "munchify_response": bool,
    "null_patch_unsafe_execution": bool,
    "parse_datetimes": bool,
    "raise_on_extra_parameters": bool,
    "raise_on_failure": bool,
    "raise_on_unsafe_syntax": bool,
    "show_api_response_schemas": bool,
    "timeout_seconds": int,
}


class Task(TypedDict, total=False):
    id: str
    data_version: str


def _options(settings: Mapping[str, object]) -> dict[str, object]:
    if "clock" in settings:
        raise SetupError("AppWorld freezes the clock at each task's own time; remove the setting clock")
    if "random_seed" in settings:
        raise SetupError("declare AppWorld's random_seed as --set seed=")
    for name, kind in _OPTIONS.items():
        if name in settings and type(settings[name]) is not kind:
            raise SetupError(f"the setting {name} must be {'true or false' if kind is bool else 'a whole number'}")
    return {"timeout_seconds": DEFAULT_CELL_TIMEOUT, **{name: settings[name] for name in _OPTIONS if name in settings}}


def _check_data(task: Task, data: Path) -> None:
    task_id, remedy = task.get("id", ""), 'run "appworld download data", or name another with --set root=DIR'
    if task.get("data_version", DB_VERSION) != DB_VERSION:
        raise SetupError(
            f"the run used AppWorld's data {task['data_version']}, and AppWorld {appworld.__version__} "
            f"reads data {DB_VERSION}; name the release that made it with --runtime"
        )
    if not re.fullmatch(r"[\w-]+", task_id) or not (data / "tasks" / task_id / "specs.json").exists():
        raise SetupError(f"{data} has no task {task_id!r}; {remedy}")
    # AppWorld only warns of a missing stream, and would start from an empty database.
    for app in get_all_apps():
        for path in (data / "base_dbs" / f"{app}.db", data / "tasks" / task_id / "dbs" / f"{app}.jsonl"):
            if not path.exists() and not path.with_suffix(".db").exists():
                raise SetupError(f"{path} is missing; {remedy}")


def start_world(task: Task, settings: Mapping[str, object]) -> appworld.AppWorld:
    data = Path(os.environ["SAMERUN_APPWORLD_DATA"])
    _check_data(task, data)
    if not os.path.lexists("data"):
        os.symlink(data, "data")
    # The control has just seeded the generator, or has chosen not to. AppWorld draws nothing while it starts,
    # so this equals passing it the seed.
    return appworld.AppWorld(
        task["id"], experiment_name=EXPERIMENT, random_seed=None, load_ground_truth=False, **_options(settings)
    )
