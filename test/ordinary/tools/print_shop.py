import itertools
import random
import secrets
from datetime import datetime

BOOT_ID = secrets.token_hex(8)
STARTED = datetime.now()
counter = itertools.count(1)


class Environment:
    def __init__(self, task):
        self.port = random.randint(20000, 29999)
        self.jobs = {}

    def call(self, tool, arguments):
        if tool == "submit":
            job = f"job-{BOOT_ID[:4]}-{next(counter)}"
            self.jobs[job] = {"pages": arguments["pages"], "tray": 2}
            return f"Queued {job}, {arguments['pages'] * 8} cents"
        if tool == "cancel":
            del self.jobs[arguments["job"]]
            return "Cancelled"
        return {"boot": BOOT_ID, "up_since": STARTED.ctime(), "port": self.port, "jobs": list(self.jobs)}

    def state(self):
        return {"jobs": [{"job": job, **details} for job, details in self.jobs.items()]}
