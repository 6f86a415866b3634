from datetime import datetime
from zoneinfo import ZoneInfo

from uuid6 import uuid7

OFFICE = ZoneInfo("America/New_York")


class Environment:
    def __init__(self, task):
        self.messages = {}

    def call(self, tool, arguments):
        if tool == "post":
            message_id = str(uuid7())
            sent = datetime.now(OFFICE).strftime("%a %H:%M:%S %Z")
            self.messages[message_id] = {"text": arguments["text"], "sent": sent, "reactions": []}
            return {"ok": True, "id": message_id}
        if tool == "react":
            self.messages[arguments["message"]]["reactions"].append(arguments["emoji"])
            return {"ok": True}
        return "\n".join(f"[{m['sent']}] {m['text']} {m['reactions']}" for m in self.messages.values())
