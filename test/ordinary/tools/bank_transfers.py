import random
import uuid
from collections import namedtuple
from datetime import datetime

Receipt = namedtuple("Receipt", "reference amount booked")


def make_iban():
    account = random.randrange(10**9, 10**10)
    check = 98 - int(f"13142224{account}232100") % 97
    return f"NL{check:02d}DEMO{account}"


class Environment:
    def __init__(self, task):
        self.accounts = {}
        self.ledger = []

    def call(self, tool, arguments):
        if tool == "open_account":
            iban = make_iban()
            self.accounts[iban] = arguments["deposit"]
            return f"Your new account is {iban}"
        if tool == "transfer":
            amount = arguments["amount"]
            self.accounts[arguments["source"]] -= amount
            self.accounts[arguments["target"]] += amount
            receipt = Receipt(str(uuid.uuid4()).upper(), amount, datetime.now().replace(microsecond=0))
            self.ledger.append({"reference": receipt.reference, "fee": 0.15})
            return str(receipt)
        return sorted(self.accounts.items())

    def state(self):
        return {"ledger": self.ledger, "accounts": [{"iban": k, "balance": v} for k, v in self.accounts.items()]}

    def verdict(self):
        return {"success": sum(self.accounts.values()) == 520}
