import aiosqlite


async def connect() -> aiosqlite.Connection:
    database = await aiosqlite.connect(":memory:")
    await database.execute("CREATE TABLE tickets (id INTEGER PRIMARY KEY, subject TEXT, status TEXT DEFAULT 'open')")
    return database


async def open_ticket(database: aiosqlite.Connection, subject: str) -> str:
    cursor = await database.execute("INSERT INTO tickets (subject) VALUES (?)", [subject])
    return f"opened ticket {cursor.lastrowid}"


async def close_ticket(database: aiosqlite.Connection, ticket: int) -> str:
    cursor = await database.execute("UPDATE tickets SET status = 'closed' WHERE id = ?", [ticket])
    if cursor.rowcount == 0:
        raise LookupError(f"no ticket {ticket}")
    return f"closed ticket {ticket}"
