import datetime as dt
import random

rng = random.Random()
COURIERS = ("Sam", "Priya", "Jonas")


class Environment:
    def __init__(self, task):
        self.orders = {}

    def call(self, tool, arguments):
        if tool == "order":
            number = rng.randint(1000, 9999)
            placed = dt.datetime.now()
            wait = rng.randrange(20, 50, 5)
            eta = placed + dt.timedelta(minutes=wait)
            self.orders[number] = (arguments["pizza"], rng.choice(COURIERS))
            price = 9.5 * arguments["count"]
            return f"Order #{number} placed at {placed:%H:%M}, £{price:.2f}. Ready in {wait} min, at {eta:%H:%M}."
        if tool == "track":
            pizza, courier = self.orders[arguments["number"]]
            return f"{courier} has your {pizza} and is {rng.uniform(0.2, 4):.1f} km away"
        return "; ".join(f"#{number} {pizza}" for number, (pizza, _) in sorted(self.orders.items()))
