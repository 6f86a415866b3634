"""Imports the makers' package without its model clients, and reads its tasks."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import inspect
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, cast

from bfcl_eval_guard import guard_eval
from samerun_host.endings import SetupError
from sdk_stubs import stub_packages
from time_formats import compile_time_formats

# Needed only to query models, to parse Java and JavaScript, or to draw the leaderboard.
stub_packages(
    "anthropic", "boto3", "cohere", "datamodel_code_generator", "dotenv", "filelock", "google", "httpx", "mistralai",
    "numpy", "openai", "pandas", "qwen_agent", "requests", "tenacity", "tqdm", "tree_sitter", "tree_sitter_java",
    "tree_sitter_javascript", "vertexai", "writerai",
)  # fmt: skip

# Importing the package creates its result and score folders there.
os.environ["BFCL_PROJECT_ROOT"] = os.getcwd()

# The package was renamed in June 2025, and took in its data.
NAME = "bfcl_eval" if importlib.util.find_spec("bfcl_eval") else "bfcl"
package = importlib.import_module(NAME)
data_folder = Path(package.__path__[0]) / ("data" if NAME == "bfcl_eval" else "../data")
if NAME == "bfcl":
    from unittest import mock

    # It would create those folders in the checkout, which is only to be read.
    with mock.patch.object(Path, "mkdir"):
        importlib.import_module("bfcl.utils")
utils = importlib.import_module(f"{NAME}.utils")
executor = importlib.import_module(f"{NAME}.eval_checker.multi_turn_eval.multi_turn_utils")
scorer = importlib.import_module(f"{NAME}.eval_checker.eval_runner")
handler_utils = importlib.import_module(f"{NAME}.model_handler.utils")
base_handler = importlib.import_module(f"{NAME}.model_handler.base_handler")
compile_time_formats("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%I:%M %p")
# Compiles the executor's pattern, which every attempt would otherwise do for itself.
executor._process_method_calls("", {})

for _name, _module in list(sys.modules.items()):
    if _name.startswith(f"{NAME}."):
        guard_eval(_module)


@functools.cache
def _method_names(backend_class: type) -> list[str]:
    return [name for name, _ in inspect.getmembers(object.__new__(backend_class), inspect.ismethod)]


def _getmembers(backend: object, predicate: Callable[[object], bool]) -> list[tuple[str, object]]:
    """The executor lists every backend's methods anew for each call, which takes longer than the call."""
    if predicate is not inspect.ismethod:
        return inspect.getmembers(backend, predicate)
    return [(name, getattr(backend, name)) for name in _method_names(type(backend))]  # type: ignore[arg-type]


vars(executor)["inspect"] = SimpleNamespace(**vars(inspect) | {"getmembers": _getmembers})


class Case(NamedTuple):
    entry: dict[str, object]
    answer: dict[str, object]
    classes: list[str]


def json_lines(path: Path) -> list[dict[str, object]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def load_category(category: str) -> dict[str, Case]:
    """A category's tasks by id, whichever version prefix this release gives its files. Imports their backends."""
    cases: dict[str, Case] = {}
    for path in sorted(data_folder.glob("BFCL_v*.json")):
        if path.stem.split("_", 2)[-1] != category:
            continue
        answers = {row["id"]: row for row in json_lines(data_folder / "possible_answer" / path.name)}
        for entry in json_lines(path):
            cases[str(entry["id"])] = Case(entry, answers[entry["id"]], cast(list[str], entry["involved_classes"]))
    for class_name in sorted({name for case in cases.values() for name in case.classes}):
        _method_names(getattr(importlib.import_module(executor.CLASS_FILE_PATH_MAPPING[class_name]), class_name))
    return cases


def find_case(cases: dict[str, Case], case_id: str) -> Case:
    if case_id not in cases:
        raise SetupError(
            f"this release of bfcl-eval has no task {case_id}; name the release that made the archive with --runtime"
        )
    return cases[case_id]
