"""Runs a coding agent's commands, each in a new shell, in a tree of the attempt's own."""

from __future__ import annotations

import json
import os
from typing import TypedDict

import shell_needs
import shell_tree
from samerun_host.endings import Censor, SetupError
from shell_command import Finished, Shell

SUBMIT = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
OLD_SUBMIT = "MINI_SWE_AGENT_FINAL_OUTPUT"
OTHER_COMMITS = "the starting commit is assumed, and others hold the same old blobs; declare it with --commit"
NO_TEST_COMMAND = "an equal patch proves nothing about the tests; give the command that runs them with --test-command"


class Settings(TypedDict, total=False):
    harness: str
    cwd: str
    commit: str
    commit_is_one_of_many: bool
    blob_id_length: int
    interpreter: str
    variables: str
    container: bool
    command_timeout: float


class Environment:
    def __init__(self, task: object, settings: Settings) -> None:
        # Only a sandbox that was made for commands sets this.
        if "SAMERUN_CONFINED" not in os.environ:
            raise SetupError("a coding run's commands run only in the sandbox, as the environment named shell")
        self._settings = settings
        self._harness = settings.get("harness", "plain")
        self._top = settings["cwd"]
        shell_tree.lay_out(self._top, settings.get("commit"), settings.get("blob_id_length"))
        self._written = shell_tree.WrittenFiles(self._top)
        self._shell = Shell(
            self._top,
            json.loads(settings.get("interpreter", '["bash", "-c"]')),
            {**_variables(self._top), **json.loads(settings.get("variables", "{}"))},
            in_container=bool(settings.get("container")),
            stderr_first=self._harness == "inspect",
        )
        self._doubts = [{"reason": OTHER_COMMITS}] if settings.get("commit_is_one_of_many") else []
        self._details: dict[str, object] = {}

    def execute(self, code: str) -> str:
        try:
            finished = self._shell.run(code, self._settings.get("command_timeout"))
        except (OSError, ValueError, TypeError) as error:
            # The host would take an ordinary exception for what the command printed.
            raise Censor(f"a command could not be run: {error}") from None
        text = finished.text
        if self._harness.startswith("mini-swe-agent"):
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        command = {
            "exitCode": finished.exit_code,
            "submitted": self._submission(text, finished),
            "lacked": [*shell_needs.unmet(text, self._top), *self._doubts],
        }
        self._details = {"command": command, "timedOut": finished.timed_out}
        return text

    def step_details(self) -> dict[str, object]:
        return self._details

    def snapshot(self) -> dict[str, object]:
        return {"tables": {"written": {"form": "rows", "json": json.dumps(self._written.rows())}}}

    def verdict(self) -> dict[str, object]:
        command = os.environ.get("SAMERUN_TEST_COMMAND")
        if command is None:
            return {"unknown": NO_TEST_COMMAND}
        # The archive chooses neither the shell nor the variables of the user's own command.
        finished = Shell(self._top, ["bash", "-c"], _variables(self._top), in_container=True).run(command, None)
        needs = shell_needs.unmet(finished.text, self._top) if finished.exit_code else []
        if needs:
            return {"unknown": f"in the test command, {needs[0]['reason']}"}
        return {"success": finished.exit_code == 0}

    def _submission(self, text: str, finished: Finished) -> str | None:
        """mini-swe-agent takes what follows a first line that holds only its marker."""
        if self._harness == "mini-swe-agent-1":
            markers = [SUBMIT, OLD_SUBMIT] if not finished.timed_out else []
        else:
            markers = [SUBMIT] if self._harness == "mini-swe-agent-2" and finished.exit_code == 0 else []
        first, _, rest = text.lstrip().partition("\n")
        return rest if first.strip() in markers else None


def _variables(top: str) -> dict[str, str]:
    """The sandbox's own, without samerun's. Imports that would reach the user's checkout reach the copy."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("SAMERUN_", "TMPDIR"))}
    folders = shell_tree.import_folders(top)
    return {**variables, "PYTHONPATH": os.pathsep.join(folders)} if folders else variables
