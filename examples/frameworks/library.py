"""The lending library that the three Python agents work on, and the conversations that stand in for a model."""

import json
import sqlite3
from pathlib import Path

# For each member, the turns of one conversation. A turn is the calls that the model makes, one after another.
CONVERSATIONS = json.loads((Path(__file__).parent / "conversations.json").read_text())


class Library:
    def __init__(self, member: str) -> None:
        self.member = member
        self.notes: list[str] = []
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        self.db.execute("CREATE TABLE loans (title TEXT PRIMARY KEY, member TEXT, fee REAL)")

    def borrow(self, title: str, weeks: float) -> dict[str, object]:
        if title in self.loans():
            raise LookupError(f"{title} is on loan")
        fee = weeks * 2
        self.db.execute("INSERT INTO loans VALUES (?, ?, ?)", (title, self.member, fee))
        return {"title": title, "member": self.member, "fee": fee}

    def loans(self) -> list[str]:
        return [title for (title,) in self.db.execute("SELECT title FROM loans")]


def make_library(task: dict[str, str]) -> Library:
    return Library(task["member"])


def save(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
