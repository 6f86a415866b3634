"""The one event loop of an attempt. Imported only for an environment that is async."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Iterator


class EventLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()

    def finish(self, value: Awaitable[object]) -> object:
        asyncio.set_event_loop(self._loop)
        return self._loop.run_until_complete(value)

    @contextlib.contextmanager
    def at_hand(self) -> Iterator[None]:
        """For a constructor, which may start tasks as if the loop ran, or run a coroutine as if it did not."""
        running = asyncio.get_running_loop

        def running_or_ours() -> asyncio.AbstractEventLoop:
            return asyncio.events._get_running_loop() or self._loop

        asyncio.set_event_loop(self._loop)
        asyncio.get_running_loop = asyncio.events.get_running_loop = running_or_ours
        try:
            yield
        finally:
            asyncio.get_running_loop = asyncio.events.get_running_loop = running
