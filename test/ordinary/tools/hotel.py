import random
import uuid
from datetime import date, timedelta

NIGHTLY = 95


class Environment:
    def __init__(self, task):
        self.rows = {}

    def book(self, guest, nights):
        arrival = date.today()
        key = str(uuid.uuid4())
        self.rows[key] = {
            "id": key,
            "guest": guest,
            "room": random.randint(101, 140),
            "check_in": arrival.isoformat(),
            "check_out": (arrival + timedelta(days=nights)).isoformat(),
            "total": NIGHTLY * nights,
            "status": "confirmed",
        }
        return self.rows[key]

    def cancel(self, id):
        if self.rows[id]["status"] == "cancelled":
            raise ValueError(f"booking {id} is already cancelled")
        self.rows[id]["status"] = "cancelled"
        return {"cancelled": id}

    def bookings(self):
        return [[row["id"], row["guest"], row["status"]] for row in self.rows.values()]

    def call(self, tool, arguments):
        return getattr(self, tool)(**arguments)

    def state(self):
        return {"bookings": list(self.rows.values())}

    def verdict(self):
        return {"success": any(row["status"] == "confirmed" for row in self.rows.values())}
