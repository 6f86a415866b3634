import random
from dataclasses import dataclass
from typing import Optional

LOCATOR_CHARS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


@dataclass
class Reservation:
    pnr: str
    name: str
    fare: float
    seat: Optional[str] = None


class Environment:
    def __init__(self, task):
        self.reservations = []

    def _find(self, pnr):
        return next(r for r in self.reservations if r.pnr == pnr)

    def call(self, tool, arguments):
        if tool == "reserve":
            pnr = "".join(random.choices(LOCATOR_CHARS, k=6))
            fare = 129.0 + 35 * arguments["bags"]
            self.reservations.append(Reservation(pnr, arguments["name"], fare))
            return repr(self.reservations[-1])
        found = self._find(arguments["pnr"])
        if tool == "check_in":
            found.seat = f"{random.randint(1, 32)}{random.choice('ABCDEF')}"
            return f"Checked in {found.name}, seat {found.seat}, gate closes 20 minutes before departure"
        return repr(found)
