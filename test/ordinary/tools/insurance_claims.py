import csv
import io
import random
import string
from datetime import datetime, timedelta

DEDUCTIBLE = 250


class Environment:
    def __init__(self, task):
        self.claims = {}

    def call(self, tool, arguments):
        if tool == "file_claim":
            now = datetime.now().astimezone()
            suffix = "".join(random.sample(string.ascii_uppercase, 4))
            number = f"CLM-{now:%Y%m%d}-{suffix}"
            self.claims[number] = {"amount": arguments["amount"], "payout": 0, "reserve": arguments["amount"] * 2}
            reply_by = now + timedelta(weeks=2)
            return f"Claim {number} filed {now.isoformat(timespec='minutes')}. We reply by {reply_by:%A, %B %d}."
        if tool == "approve":
            claim = self.claims[arguments["claim"]]
            claim["payout"] = claim["amount"] - DEDUCTIBLE
            return f"Approved. We will pay {claim['payout']:,}."
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(["claim", "amount", "payout"])
        writer.writerows([number, c["amount"], c["payout"]] for number, c in self.claims.items())
        return out.getvalue()

    def state(self):
        return {"claims": [{"number": number, **claim} for number, claim in self.claims.items()]}
