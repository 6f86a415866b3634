"""Tools for an Inspect task, and the same tools as an environment."""

LIMIT = 100


class Shop:
    def __init__(self):
        self.paid = 0

    def pay(self, amount, memo=""):
        if self.paid + amount > LIMIT:
            raise ValueError("over the limit")
        self.paid += amount
        return f"paid {amount!r} for {memo}; total {self.paid}"

    def owes(self):
        return self.paid < LIMIT

    def statement(self):
        return "line\n" * 10_000


class Environment:
    def __init__(self, task):
        self.shop, self.due = Shop(), task["metadata"]["due"]

    def call(self, tool, arguments):
        return getattr(self.shop, tool)(**arguments)

    def verdict(self):
        return {"success": self.shop.paid == self.due}
