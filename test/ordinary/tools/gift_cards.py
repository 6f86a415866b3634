import random
import secrets
from decimal import Decimal


def luhn_digit(body):
    total = 0
    for position, char in enumerate(reversed(body)):
        value = int(char) * (2 if position % 2 == 0 else 1)
        total += value - 9 if value > 9 else value
    return str(-total % 10)


def new_number():
    body = "6035" + "".join(str(random.randint(0, 9)) for _ in range(11))
    return body + luhn_digit(body)


class Environment:
    def __init__(self, task):
        self.balances = {}

    def call(self, tool, arguments):
        if tool == "issue":
            card = new_number()
            self.balances[card] = Decimal(arguments["amount"])
            return f"Card {card} (PIN {secrets.randbelow(10000):04d}) holds ${self.balances[card]:.2f}"
        card = arguments["card"]
        if tool == "spend":
            if arguments["amount"] > self.balances[card]:
                raise ValueError(f"insufficient funds on card ending {card[-4:]}")
            self.balances[card] -= arguments["amount"]
        return f"Card ending {card[-4:]}: ${self.balances[card]:.2f} left"
