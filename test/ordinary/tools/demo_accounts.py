from faker import Faker


class Environment:
    """Makes throw-away customers for a sales demo."""

    def __init__(self, task):
        self.faker = Faker("en_US")
        self.users = {}

    def call(self, tool, arguments):
        if tool == "provision":
            user = self.faker.numerify("user-######")
            profile = {"name": self.faker.name(), "zip": self.faker.zipcode(), "plan": arguments["plan"]}
            self.users[user] = {**profile, "suspended": False, "quota": 10}
            return f"{user}: {profile['name']}, {profile['zip']} ({profile['plan']} plan)"
        record = self.users[arguments["user"]]
        if tool == "suspend":
            record["suspended"] = True
        return f"{record['name']} is {'suspended' if record['suspended'] else 'active'}"

    def state(self):
        return {"users": list(self.users.values())}
