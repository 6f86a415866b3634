import asyncio
from collections.abc import Awaitable

from . import tickets


class Environment:
    def __init__(self, task: dict[str, object]) -> None:
        # The constructor runs inside the event loop that every method shares.
        self.connecting = asyncio.ensure_future(tickets.connect())

    async def call(self, tool: str, arguments: dict[str, object]) -> str:
        if tool not in ("open_ticket", "close_ticket"):
            raise LookupError(f"no tool named {tool}")
        result: Awaitable[str] = getattr(tickets, tool)(await self.connecting, **arguments)
        return await result

    async def state(self) -> dict[str, list[object]]:
        database = await self.connecting
        return {"tickets": list(await database.execute_fetchall("SELECT * FROM tickets"))}

    async def verdict(self) -> dict[str, object]:
        database = await self.connecting
        statuses = [status for (status,) in await database.execute_fetchall("SELECT status FROM tickets")]
        tests = {"a ticket was opened": bool(statuses), "none is left open": "open" not in statuses}
        return {"success": all(tests.values()), "tests": tests}

    async def close(self) -> None:
        await (await self.connecting).close()
