import numpy as np

BENCHES = ["north", "south", "clean room"]


class Environment:
    def __init__(self, task):
        self.samples = {}

    def call(self, tool, arguments):
        if tool == "register":
            label = f"S-{np.random.randint(1000, 10000)}"
            self.samples[label] = {"material": arguments["material"], "ph": None, "freezer": -20}
            return f"Registered {arguments['material']} as {label}"
        if tool == "measure":
            ph = round(float(np.random.uniform(4, 9)), 2)
            self.samples[arguments["sample"]]["ph"] = ph
            return {"sample": arguments["sample"], "ph": ph, "replicates": np.random.rand(3).round(3).tolist()}
        if tool == "assign":
            return f"{arguments['sample']} goes to the {np.random.choice(BENCHES)} bench"
        return "\n".join(f"{label:<8}{s['material']:<10}{s['ph']:>6.2f}" for label, s in self.samples.items())

    def state(self):
        return {"samples": [{"label": label, **s} for label, s in self.samples.items()]}
