import random
from datetime import datetime, timedelta

LOAN_DAYS = 21


class Environment:
    def __init__(self, task):
        self.loans = {}

    def call(self, tool, arguments):
        if tool == "borrow":
            loan = f"L{random.randrange(100000):05d}"
            due = datetime.now() + timedelta(days=LOAN_DAYS)
            self.loans[loan] = (arguments["title"], due.strftime("%d.%m.%Y"))
            return f"Loan {loan}: '{arguments['title']}' is due on {self.loans[loan][1]}"
        if tool == "give_back":
            title, _ = self.loans.pop(arguments["loan"])
            return f"Thank you for returning '{title}'. No fine."
        return str(self.loans)
