"""Tickets for the IT desk."""

import datetime
import random
from uuid import uuid4

AGENTS = ["Marta", "Ibrahim", "Chen", "Olu"]
TICKETS = {}


def open_ticket(subject):
    number = "TKT-" + uuid4().hex[:8].upper()
    opened = datetime.datetime.utcnow()
    agent = random.choice(AGENTS)
    TICKETS[number] = dict(subject=subject, agent=agent, opened=opened, open=True, sla_hours=48)
    return f"Opened {number} at {opened:%Y-%m-%d %H:%M:%S} UTC and assigned it to {agent}."


def close_ticket(ticket):
    TICKETS[ticket]["open"] = False
    return f"{ticket} is now closed."


def queue():
    lines = ["| ticket | agent | subject |", "|---|---|---|"]
    for number, t in sorted(TICKETS.items()):
        if t["open"]:
            lines.append(f"| {number} | {t['agent']} | {t['subject']} |")
    return "\n".join(lines)


TOOLS = {"open": open_ticket, "close": close_ticket, "queue": queue}


class Environment:
    def __init__(self, task):
        pass

    def call(self, tool, arguments):
        return TOOLS[tool](**arguments)

    def state(self):
        return {"tickets": [{"number": k, **v} for k, v in TICKETS.items()]}
