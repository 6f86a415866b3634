import os
import random
import time

SKIES = {"clear": 5, "cloudy": 3, "rain": 1.5, "fog": 0.5}


class Environment:
    def __init__(self, task):
        self.observations = []

    def call(self, tool, arguments):
        if tool == "observe":
            obs = {
                "id": "obs-" + os.urandom(3).hex(),
                "site": arguments["site"],
                "time": time.strftime("%Y-%m-%dT%H:%M:%S%z"),
                "celsius": round(random.uniform(-5, 30), 1),
                "humidity": f"{random.random():.0%}",
                "sky": random.choices(list(SKIES), weights=list(SKIES.values()))[0],
                "suspect": False,
            }
            obs["fahrenheit"] = round(obs["celsius"] * 9 / 5 + 32, 1)
            self.observations.append(obs)
            return obs
        if tool == "flag":
            [obs] = [o for o in self.observations if o["id"] == arguments["id"]]
            obs["suspect"] = True
            return "flagged"
        return {
            "usable": [o["id"] for o in self.observations if not o["suspect"]],
            "warmest": max(o["celsius"] for o in self.observations),
        }
