from faker import Faker

fake = Faker()


class Environment:
    def __init__(self, task):
        self.leads = []

    def call(self, tool, arguments):
        if tool == "new_lead":
            lead = {
                "id": fake.uuid4(),
                "contact": fake.first_name(),
                "account": fake.bothify("AC-####-??"),
                "seats": fake.random_int(5, 500),
                "source": arguments["source"],
                "stage": "new",
            }
            self.leads.append(lead)
            return lead
        if tool == "qualify":
            lead = next(each for each in self.leads if each["id"] == arguments["id"])
            lead["stage"] = "qualified"
            return f"{lead['contact']} is qualified; the deal is worth {lead['seats'] * 12} a month"
        return [(lead["account"], lead["stage"]) for lead in self.leads]
