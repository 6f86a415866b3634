import random

PRICES = {"tea": 4, "mug": 9}


class Environment:
    def __init__(self, task: dict[str, str]) -> None:
        self.wanted = task["wanted"]
        self.orders: list[dict[str, object]] = []

    def call(self, tool: str, arguments: dict[str, str]) -> object:
        if tool == "prices":
            return PRICES
        if tool == "order":
            item = arguments["item"]
            self.orders.append({"id": random.randrange(10_000), "item": item, "price": PRICES[item]})
            return self.orders[-1]
        raise ValueError(f"no tool named {tool}")

    def state(self) -> dict[str, list[dict[str, object]]]:
        return {"orders": self.orders}

    def verdict(self) -> dict[str, bool]:
        return {"success": [order["item"] for order in self.orders] == [self.wanted]}
