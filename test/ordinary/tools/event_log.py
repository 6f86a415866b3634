from ulid import ULID


class Environment:
    def __init__(self, task):
        self.events = {}

    async def call(self, tool, arguments):
        if tool == "append":
            event_id = str(ULID())
            self.events[event_id] = arguments["kind"]
            return {"event_id": event_id, "position": len(self.events)}
        if tool == "when":
            moment = ULID.from_str(arguments["id"]).datetime
            return f"{self.events[arguments['id']]} happened at {moment.isoformat()}"
        return [{"id": key, "kind": self.events[key]} for key in sorted(self.events) if key > arguments["id"]]
