import random
import uuid


class Environment:
    def __init__(self, task):
        self.entrants = []
        self.draws = {}

    def call(self, tool, arguments):
        handler = getattr(self, f"tool_{tool}")
        return handler(**arguments)

    def tool_enter(self, names):
        self.entrants += names
        return f"{len(self.entrants)} people are in the raffle"

    def tool_draw(self, winners):
        ref = "draw-" + str(uuid.uuid4()).split("-")[0]
        self.draws[ref] = random.sample(self.entrants, winners)
        return f"{ref} is sealed"

    def tool_result(self, draw):
        return "\n".join(f"{place}. {name}" for place, name in enumerate(self.draws[draw], 1))

    def tool_running_order(self):
        order = self.entrants[:]
        random.shuffle(order)
        return " > ".join(order)

    def state(self):
        return {"draws": [{"ref": ref, "winners": names, "prize": 100} for ref, names in self.draws.items()]}

    def verdict(self):
        return {"success": bool(self.draws), "tests": {"drawn": bool(self.draws), "enough": len(self.entrants) > 5}}
