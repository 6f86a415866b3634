"""Tools with planted causes and decoys. A comment of the form `# at NAME` marks a line that is to be blamed."""

import hashlib
import itertools
import json
import random
import threading
import time
import uuid
from datetime import datetime, timedelta, timezone

STARTED = time.time()  # at started
CALLS = []
PRICES = {"tea": 12}
MENU = ["tea"]
SERIALS = itertools.count(1001)  # at serial
SETTINGS = {"currency": "EUR"}  # at currency


def draw():
    return int(random.random() * 1_000_000)  # at draw


class Environment:
    def __init__(self, task):
        self.notes, self.mails, self.orders, self.balance = [], [], {}, 0
        self.menu, self.refused = MENU, False

    def call(self, tool, arguments):
        CALLS.append(tool)
        self.logged = (time.time(), uuid.uuid4())
        result = getattr(self, tool)(**arguments)
        self.finished = time.time()
        return result if isinstance(result, str) else json.dumps(result, separators=(",", ":"))

    def state(self):
        return {"mails": self.mails}

    def verdict(self):
        return {"success": not self.refused}

    def now(self):
        return datetime.now(timezone.utc)  # at now

    def stamp(self):
        return self.now().isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def due(self):
        return f"Due on {(self.now() + timedelta(days=30)).strftime('%a, %d %b %Y %H:%M:%S')} GMT"

    def epoch(self):
        return {"expires": int(self.now().timestamp()) + 3600}

    def elapsed(self):
        start = time.time()
        return f"took {round((time.time() - start) * 1000)} ms"  # at elapsed

    def offer(self):
        return "open" if self.now().timestamp() < 1_716_000_000 else "closed"

    def digest(self):
        return hashlib.sha256(self.stamp().encode()).hexdigest()[:12]

    def uptime(self):
        return f"up since {int(STARTED)}"

    def note(self):
        self.notes.append(self.stamp())
        return "noted"

    def read_notes(self):
        return self.notes

    def mail(self):
        self.mails.append({"at": self.stamp()})
        return "sent"

    def local(self):
        return datetime.fromtimestamp(1_700_000_000).strftime("%Y-%m-%d %H:%M")

    def expiry(self):
        later = datetime.fromtimestamp(1_603_958_400) + timedelta(days=5)
        return later.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")

    def local_now(self):
        return self.now().astimezone().strftime("%Y-%m-%dT%H:%M:%S%z")

    def code(self):
        self.last = draw()
        return f"code {self.last}"

    def redeem(self, code):
        self.refused = code != self.last
        return "refused" if self.refused else "accepted"

    def shuffle(self):
        random.random()  # at shuffle
        return "ok"

    def order(self):
        key = str(uuid.uuid4())  # at order
        self.orders[key] = "tea"
        return {"id": key}

    def receipt(self):
        return {**self.order(), "at": self.stamp()}

    def lookup(self, id):
        return {"id": id, "item": self.orders[id]} if id in self.orders else "no such order"

    def tags(self):
        return list({"red", "green", "blue"})

    def pair(self):
        return " or ".join({"tea", "cake"})

    def team(self):
        return list({f"member{number}" for number in range(16)})

    def stamped_tags(self):
        return {"tags": self.tags(), "at": self.stamp()}

    def sorted_price(self):
        return {"tags": sorted(self.tags()), "price": PRICES["tea"]}

    def price(self):
        return {"price": PRICES["tea"]}

    def coded_price(self):
        return {"code": draw(), "price": PRICES["tea"]}

    def stamped_price(self):
        return {"at": self.stamp(), "price": PRICES["tea"]}

    def offset_code(self):
        number = draw()
        return {"code": number, "next": number + 2}

    def list_menu(self):
        return self.menu

    def deposit(self):
        self.balance += 50
        return "deposited"

    def withdraw(self):
        return "paid out" if self.balance else "not enough money"

    def serial(self):
        return f"T-{next(SERIALS)}"

    def set_currency(self, currency):
        SETTINGS["currency"] = currency
        return "ok"

    def currency(self):
        return SETTINGS["currency"]

    def invite(self, guests=[]):  # at invite  # noqa: B006
        return {"guests": guests}

    def total(self):
        return '{"total":25}'

    def fail(self):
        raise TypeError("the cart of this customer is empty")

    def thread(self):
        return f"thread {threading.get_native_id()}{time.perf_counter_ns()}"
