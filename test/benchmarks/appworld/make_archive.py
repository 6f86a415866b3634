"""Builds an AppWorld root in the working folder: tasks of our own, and runs of them made by AppWorld itself.

It uses none of samerun. The plan on standard input is a list of runs:
{"experiment", "task", "cells", "seed", "reseed", "timeout"}.
"""

import json
import multiprocessing
import os
import random
import sys
from datetime import datetime
from pathlib import Path

from appworld import AppWorld, evaluate_dataset
from appworld.apps import get_all_apps
from appworld.apps.api_lib import CompanyNotifier
from appworld.collections.models import ModelCollection
from appworld.common.constants import DB_VERSION
from appworld.common.utils import freeze_time, import_apis_module

NOW = datetime(2023, 5, 18, 12, 0, 0)
NAME = {"first_name": "Ada", "last_name": "Quill"}
EMAIL, PHONE, PASSWORD = "ada.quill@gmail.com", "5550100123", "open-sesame"
PERSON = {**NAME, "email": EMAIL, "phone_number": PHONE}
REQUIREMENTS = ["one playlist is added", "the playlist is called Focus"]

# In the "rebound" scenario the oracle looks at the starting state last, which leaves the models bound to it.
EVALUATION = f"""
def evaluate(test, public_data, private_data, main_user, models, ground_truth_answer):
    before = [playlist.title for playlist in models.start.spotify.Playlist.all()]
    after = [playlist.title for playlist in models.end.spotify.Playlist.all()]
    with test({REQUIREMENTS[0]!r}):
        test.case(len(after), "==", len(before) + 1)
    with test({REQUIREMENTS[1]!r}):
        test.case(after[-1], "==", "Focus")
    if public_data["end_on_start"]:
        models.start.spotify.Playlist.all()
"""


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content if isinstance(content, str) else json.dumps(content))


def build_base():
    os.makedirs("data/base_dbs")
    models = ModelCollection.load(os.path.abspath("data/base_dbs"), load_apps=get_all_apps(), create_db=True)
    account = {**NAME, "password": PASSWORD, "verified": True}
    models.admin.MainUser.create_save(**PERSON, birthday="1990-01-01")
    models.phone.User.create_save(**account, phone_number=PHONE)
    for app in ("gmail", "file_system", "spotify"):
        models[app].User.create_save(**account, email=EMAIL)
    for company in ("Spotify", "Phone"):
        CompanyNotifier(company).create_accounts()
    models.spotify.Playlist.create_save(title="Old", is_public=False, user_id=1)
    for app in get_all_apps(skip_admin=True):
        write(f"data/api_docs/standard/{app}.json", {})


def build_task(task):
    folder = f"data/tasks/{task}"
    instruction = "Make a playlist called Focus."
    models = ModelCollection.load(":memory:new", os.path.abspath("data/base_dbs"), load_apps=get_all_apps())
    supervisor = models.supervisor.Supervisor.create_save(**PERSON, birthday="1990-01-01")
    models.supervisor.Task.create_save(supervisor_id=supervisor.id, instruction=instruction)
    models.save(f"{folder}/dbs", format="changes")
    specs = {"instruction": instruction, "supervisor": PERSON, "datetime": NOW.isoformat(), "db_version": DB_VERSION}
    write(f"{folder}/specs.json", specs)
    for name, content in {
        "metadata.json": {"difficulty": 1, "num_apps": 1, "num_apis": 2, "num_solution_code_lines": 2},
        "public_data.json": {"end_on_start": task.startswith("rebound")},
        "private_data.json": {},
        "answer.json": None,
        "test_data.json": [{"requirement": text, "label": "no_op_fail"} for text in REQUIREMENTS],
        "evaluation.py": EVALUATION,
    }.items():
        write(f"{folder}/ground_truth/{name}", content)


def at_task_time(build, *arguments):
    with freeze_time(NOW):
        build(*arguments)


def play(run):
    options = {"random_seed": run["seed"], "timeout_seconds": run["timeout"]}
    with AppWorld(run["task"], experiment_name=run["experiment"], **options) as world:
        for cell in run["cells"]:
            if run["reseed"]:
                random.seed(run["seed"])
            world.execute(cell)


def evaluate(experiment, tasks):
    write(f"data/datasets/{experiment}.txt", "\n".join(tasks))
    evaluate_dataset(experiment, experiment, print_report=False)


def in_a_fork(work, *arguments):
    """AppWorld keeps revoked tokens and open databases for the life of a process."""
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    process.join()
    if process.exitcode != 0:
        sys.exit(f"{work.__name__}{arguments} failed")


def main():
    runs = json.load(sys.stdin)
    for app in get_all_apps():
        import_apis_module(app)
    in_a_fork(at_task_time, build_base)
    for task in {run["task"] for run in runs}:
        in_a_fork(at_task_time, build_task, task)
    for run in runs:
        in_a_fork(play, run)
    for experiment in {run["experiment"] for run in runs}:
        in_a_fork(evaluate, experiment, [run["task"] for run in runs if run["experiment"] == experiment])


main()
