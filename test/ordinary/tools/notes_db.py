import sqlite3

SCHEMA = """
CREATE TABLE notes (
    id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(8)))),
    body TEXT NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    colour TEXT DEFAULT 'yellow',
    created_at TEXT DEFAULT CURRENT_TIMESTAMP
)
"""


class Environment:
    def __init__(self, task):
        self.db = sqlite3.connect("notes.db")
        self.db.execute(SCHEMA)

    def call(self, tool, arguments):
        with self.db:
            if tool == "add":
                cursor = self.db.execute("INSERT INTO notes (body) VALUES (?)", (arguments["body"],))
                row = self.db.execute("SELECT id, created_at FROM notes WHERE rowid = ?", (cursor.lastrowid,))
                return "Saved note {} at {}".format(*row.fetchone())
            if tool == "pin":
                changed = self.db.execute("UPDATE notes SET pinned = 1 WHERE id = ?", (arguments["id"],)).rowcount
                return f"{changed} note pinned"
            return str(self.db.execute("SELECT id, body, pinned, created_at FROM notes ORDER BY id").fetchall())

    def close(self):
        self.db.close()
