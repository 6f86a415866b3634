"""Grades a replayed run with tau2-bench's own evaluator."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import TypedDict

from tau2_database import Domain
from tau2_package import evaluator, messages, registry, simulations


class Run(TypedDict):
    id: str
    # The file's copy of the task.
    definition: dict[str, object] | None
    ending: str
    # What the agent said to the user.
    replies: list[str]
    # Why the run may be of another task than `id`.
    doubt: str | None


def _tests(result: SimpleNamespace) -> list[dict[str, object]]:
    """As `verdictOf` in grading.ts."""
    named = [
        *([("database", result.db_check.db_match)] if result.db_check else []),
        *((f"action {each.action.action_id}", each.action_match) for each in result.action_checks or []),
        *((f"assertion {each.env_assertion.func_name}", each.met) for each in result.env_assertions or []),
        *((f"says {each.info}", each.met) for each in result.communicate_checks or []),
    ]
    return [{"name": name, "passed": passed} for name, passed in named]


def grade(domain: Domain, task: SimpleNamespace, run: Run, exchanges: list[object], solo: bool) -> dict[str, object]:
    """`exchanges` are the calls and results of the replay, as messages. The evaluator runs them again on its own."""
    if run["ending"] not in ("agent_stop", "user_stop"):
        return {"success": False, "parts": {"reward": 0.0}}
    registry.get_env_constructor = lambda _name: functools.partial(domain.environment, task)
    # An empty list of judgements counts as a pass, so the reward is the most that the run could get.
    evaluator.NLAssertionsEvaluator.evaluate_nl_assertions = lambda *_arguments, **_options: []
    replies = [messages.AssistantMessage(role="assistant", content=text) for text in run["replies"]]
    simulation = simulations.SimulationRun.model_construct(
        id="",
        task_id=task.id,
        timestamp="",
        termination_reason=simulations.TerminationReason(run["ending"]),
        messages=[*exchanges, *replies],
    )
    result = evaluator.evaluate_simulation(simulation, task, evaluator.EvaluationType.ALL, solo, domain.name)
    criteria = task.evaluation_criteria
    if result.reward > 0 and criteria and criteria.nl_assertions and "NL_ASSERTION" in criteria.reward_basis:
        return {"unknown": "the reward needs a model's judgement of the task's assertions; its other parts pass"}
    return {"success": result.reward == 1, "parts": {"reward": result.reward}, "tests": _tests(result)}
