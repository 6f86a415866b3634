"""The environment of --tools: it makes the run's context, and hands each call to the tools' framework."""

from __future__ import annotations

import inspect
import os
from collections.abc import Awaitable, Callable
from typing import cast

from samerun_host.endings import SetupError
from samerun_host.loader import place_of
from samerun_host.reads import Function, declare_harness
from samerun_host.results import describe, tables_of

from .caller import Call, Run
from .detect import FRAMEWORK_PACKAGES, caller_for
from .state import InferredState, users_modules

declare_harness(os.path.dirname(__file__), FRAMEWORK_PACKAGES)

# An agent's file often makes its model's client on import, which fails without a key. No model is called.
for _provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "GROQ", "MISTRAL", "DEEPSEEK", "OPENROUTER", "XAI"):
    os.environ.setdefault(f"{_provider}_API_KEY", "no-key-in-a-replay")


def _context_fault(error: Exception, task: object, file: str) -> SetupError:
    remedy = "mend it, or the run's task" if task else "this run's task is empty, so give the tasks with --tasks FILE"
    return SetupError(f"{file}: the --context function failed: {describe(error)}{place_of(error)}; {remedy}")


def _with_causes(error: BaseException) -> str:
    """A cause often shows that our sandbox was at fault, where the tool's own exception does not."""
    cause = error.__cause__ or error.__context__
    return describe(error) + (f"\nfrom {describe(cause)}" if cause else "")


def environment_for(tools: object, make_context: object, file: str) -> type:
    if make_context is not None and not callable(make_context):
        raise SetupError(f"{file}: --context names a {type(make_context).__name__}; name a function of the run's task")
    caller = caller_for(tools, make_context, file)
    modules = users_modules()

    def context_for(task: object) -> object:
        if make_context is None:
            return None
        takes_task = inspect.signature(cast(Callable[[], object], make_context)).parameters
        return cast(Function, make_context)(*([task] if takes_task else []))

    class Environment:
        def __init__(self, task: dict[str, object]) -> None:
            try:
                context = context_for(task)
            except Exception as error:
                raise _context_fault(error, task, file) from None
            self._start(Run(task, context))

        def _start(self, run: Run) -> None:
            self._run = run
            self._calls: list[Call] = []
            self._inferred = None if callable(getattr(run.context, "state", None)) else InferredState(run, modules)

        def call(self, tool: str, arguments: dict[str, object]) -> object:
            self._calls.append(Call(tool, arguments, f"call_{len(self._calls) + 1}"))
            return caller.call(self._calls[-1], self._run)

        def step_details(self) -> dict[str, object]:
            raised = self._calls[-1].raised
            return {"failed": True, "exception": _with_causes(raised[-1])} if raised else {}

        def snapshot(self) -> dict[str, object]:
            tables = self._inferred.tables() if self._inferred else tables_of(self._run.context.state())  # type: ignore[attr-defined]
            return {"tables": tables}

    class AsyncEnvironment(Environment):
        async def __init__(self, task: dict[str, object]) -> None:  # type: ignore[misc]
            try:
                context = await cast(Awaitable[object], context_for(task))
            except Exception as error:
                raise _context_fault(error, task, file) from None
            self._start(Run(task, context))

    return AsyncEnvironment if inspect.iscoroutinefunction(make_context) else Environment
