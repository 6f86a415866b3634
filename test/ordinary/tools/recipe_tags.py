import random
import string


def make_id(size=7, chars=string.ascii_lowercase + string.digits):
    return "rcp_" + "".join(random.choice(chars) for _ in range(size))


class Environment:
    def __init__(self, task):
        self.recipes = {}

    def call(self, tool, arguments):
        if tool == "save":
            rid = make_id()
            self.recipes[rid] = set(arguments["tags"])
            return {"id": rid, "name": arguments["name"], "tag_count": len(self.recipes[rid])}
        if tool == "tag":
            self.recipes[arguments["id"]].add(arguments["tag"])
            return "tagged"
        if tool == "common":
            return f"Both are {self.recipes[arguments['a']] & self.recipes[arguments['b']]}"
        return ", ".join(set().union(*self.recipes.values()))
