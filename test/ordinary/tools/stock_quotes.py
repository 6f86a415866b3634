import random
import time

from numpy import random as npr

LAST_CLOSE = {"ACME": 120.0, "GLOBEX": 48.5}
COMMISSION = 4.95


class Environment:
    def __init__(self, task):
        self.prices = dict(LAST_CLOSE)
        self.orders = {}

    def call(self, tool, arguments):
        if tool == "status":
            return self.orders[arguments["order"]]
        symbol = arguments["symbol"]
        if tool == "quote":
            self.prices[symbol] = round(LAST_CLOSE[symbol] + npr.normal(0, 1.5), 2)
            return {"symbol": symbol, "price": self.prices[symbol], "as_of": time.time()}
        order_id = f"ORD{int(time.time() * 1000)}-{random.randint(100, 999)}"
        cost = round(self.prices[symbol] * arguments["shares"] + COMMISSION, 2)
        self.orders[order_id] = {"order": order_id, "symbol": symbol, "cost": cost, "state": "filled"}
        return f"Placed {order_id}"
