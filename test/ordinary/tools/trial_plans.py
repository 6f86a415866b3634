import secrets
import string
import time

ALPHABET = string.ascii_letters + string.digits
TRIAL_SECONDS = 14 * 24 * 3600


def object_id(prefix):
    return prefix + "_" + "".join(secrets.choice(ALPHABET) for _ in range(14))


class Environment:
    def __init__(self, task):
        self.subscriptions = {}

    def call(self, tool, arguments):
        if tool == "start_trial":
            sub = {
                "id": object_id("sub"),
                "customer": object_id("cus"),
                "email": arguments["email"],
                "status": "trialing",
                "trial_end": int(time.time()) + TRIAL_SECONDS,
            }
            self.subscriptions[sub["id"]] = sub
            return sub
        sub = self.subscriptions[arguments["subscription"]]
        if tool == "upgrade":
            sub["status"] = "active"
            return {"invoice": object_id("in"), "customer": sub["customer"], "amount_due": 2900}
        return sub
