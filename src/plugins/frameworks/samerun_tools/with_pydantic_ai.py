"""Runs a call by resuming the agent from a reply that makes it, and stops the agent where it would ask its model."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from pydantic_ai import Agent, DeferredToolResults, models
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelRequest, ModelResponse, ToolCallPart, UserPromptPart
from pydantic_ai.toolsets import AbstractToolset
from pydantic_core import to_json
from samerun_host.endings import SetupError

from .caller import Call, Run, cannot_replay, items_of

_NO_MODEL = "Model requests are not allowed"


def _behind(error: BaseException) -> BaseException:
    """A request to try again only words the exception that it was raised from."""
    is_retry = type(error).__name__ in ("ToolRetryError", "ModelRetry")
    return _behind(error.__cause__) if is_retry and error.__cause__ else error


class _Watcher(AbstractCapability):  # type: ignore[misc]
    """Sees the tool's exception before the agent's own hooks word it."""

    def __init__(self, call: Call) -> None:
        self._call = call

    async def wrap_tool_execute(
        self, _: object, *, args: object, handler: Callable[[object], Awaitable[object]], **__: object
    ) -> object:
        try:
            return await handler(args)
        except Exception as error:
            if _NO_MODEL in str(error):
                raise cannot_replay(self._call, "asks a model") from None
            self._call.raised.append(_behind(error))
            raise


def _agent_of(tools: object, file: str) -> AbstractAgent:
    items = items_of(tools)
    agents = [each for each in items if isinstance(each, AbstractAgent)]
    if len(agents) > 1:
        raise SetupError(f"{file} has several agents; name one, as in --tools FILE:NAME")
    toolsets = [each for each in items if isinstance(each, AbstractToolset)]
    return agents[0] if agents else Agent(tools=[each for each in items if each not in toolsets], toolsets=toolsets)


class PydanticAiCaller:
    def __init__(self, tools: object, file: str) -> None:
        from pydantic_ai.models.test import TestModel

        models.ALLOW_MODEL_REQUESTS = False
        self._agent = _agent_of(tools, file)
        # A run must have a model, although it is never asked.
        self._model = TestModel()

    async def call(self, call: Call, run: Run) -> str:
        history = [
            ModelRequest([UserPromptPart("")]),
            ModelResponse([ToolCallPart(call.tool, call.arguments, call.id)]),
        ]
        async with self._agent.iter(
            message_history=history,
            # The logged call ran, so it had any approval that it needs.
            deferred_tool_results=DeferredToolResults(approvals={call.id: True}),
            model=self._model,
            deps=run.context,
            metadata=run.task,
            capabilities=[_Watcher(call)],
            infer_name=False,
        ) as nodes:
            async for node in nodes:
                if Agent.is_model_request_node(node):
                    return _result_in(node.request, call)
        raise cannot_replay(call, "ended the run without a result, as a final answer or a deferred call does")


def _result_in(request: ModelRequest, call: Call) -> str:
    """The result as `all_messages_json` writes it."""
    [message] = ModelMessagesTypeAdapter.dump_python([request], mode="json")
    content = next(part["content"] for part in message["parts"] if part.get("tool_call_id") == call.id)
    return content if isinstance(content, str) else str(to_json(content).decode())
