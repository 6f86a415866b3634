import hashlib
import os
from email.utils import formatdate


class Environment:
    def __init__(self, task):
        self.snapshots = {}

    def call(self, tool, arguments):
        if tool == "snapshot":
            digest = hashlib.sha256(os.urandom(32)).hexdigest()[:12]
            self.snapshots[digest] = arguments["volume"]
            return f"Created snap-{digest} of /{arguments['volume']}\nDate: {formatdate(usegmt=True)}"
        if tool == "restore":
            return f"Restored /{self.snapshots[arguments['digest']]} from snap-{arguments['digest']}"
        if tool == "prune":
            self.snapshots.pop(arguments["digest"])
            return f"{len(self.snapshots)} kept"
        return [{"snapshot": f"snap-{digest}", "volume": volume} for digest, volume in self.snapshots.items()]
