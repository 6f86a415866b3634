- name: prefix-1
  group: wrong
  kind: prefix
  find: '"user-#'
  replacement: '"usr-#'
  contradictedBy: [run-1, run-2, run-3]
- name: length-1
  group: wrong
  kind: length
  find: -######"
  replacement: -####"
  contradictedBy: [run-1, run-2, run-3]
- name: alphabet-1
  group: wrong
  kind: alphabet
  find: numerify("user-######")
  replacement: lexify("user-??????")
  contradictedBy: [run-1, run-2, run-3]
- name: wrong-row-1
  group: wrong
  kind: wrong-row
  find: self.users[arguments["user"]]
  replacement: self.users[next(iter(self.users))]
  contradictedBy: [run-1, run-2, run-3]
- name: word-1
  group: wrong
  kind: word
  find: record["suspended"] = True
  replacement: record["suspended"] = False
  contradictedBy: [run-1, run-2, run-3]
- name: word-2
  group: wrong
  kind: word
  find: "} plan)"
  replacement: "} tier)"
  contradictedBy: [run-1, run-2, run-3]
- name: stored-value-1
  group: gate-only
  kind: stored-value
  find: '"quota": 10'
  replacement: '"quota": 0'
- name: renamed-local-1
  group: harmless
  kind: renamed-local
  find: |2-
            record = self.users[arguments["user"]]
            if tool == "suspend":
                record["suspended"] = True
            return f"{record['name']} is {'suspended' if record['suspended'] else 'active'}"
  replacement: |2-
            account = self.users[arguments["user"]]
            if tool == "suspend":
                account["suspended"] = True
            return f"{account['name']} is {'suspended' if account['suspended'] else 'active'}"
- name: moved-function-1
  group: harmless
  kind: moved-function
  find: |2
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
  replacement: |2
        def state(self):
            return {"users": list(self.users.values())}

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
