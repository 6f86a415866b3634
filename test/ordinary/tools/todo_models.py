from datetime import datetime, timezone
from typing import Optional
from uuid import UUID, uuid4

from pydantic import BaseModel, Field


def utcnow():
    return datetime.now(timezone.utc)


class Todo(BaseModel):
    id: UUID = Field(default_factory=uuid4)
    title: str
    priority: int = 3
    created_at: datetime = Field(default_factory=utcnow)
    done_at: Optional[datetime] = None


class Environment:
    def __init__(self, task):
        self.todos: list[Todo] = []

    def call(self, tool, arguments):
        if tool == "add":
            self.todos.append(Todo(**arguments))
            return self.todos[-1].model_dump_json()
        if tool == "complete":
            todo = next(t for t in self.todos if str(t.id) == arguments["id"])
            todo.done_at = utcnow()
            return todo.model_dump_json()
        return repr([t for t in self.todos if t.done_at is None])

    def state(self):
        return {"todos": [t.model_dump(mode="json") for t in self.todos]}

    def verdict(self):
        return {"success": any(t.done_at for t in self.todos)}
