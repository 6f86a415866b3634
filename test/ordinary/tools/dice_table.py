from random import choices, getrandbits, randint, random

RARITY = ["common", "rare", "epic"]


def roll(count, sides):
    return [randint(1, sides) for _ in range(count)]


class Environment:
    def __init__(self, task):
        self.hp = {}

    def call(self, tool, arguments):
        if tool == "join":
            tag = f"hero#{getrandbits(16):04x}"
            self.hp[tag] = 40
            return f"{arguments['name']} joins as {tag} with initiative {randint(1, 20)}"
        if tool == "attack":
            dice = roll(3, 6)
            damage = sum(dice) + 2
            self.hp[arguments["target"]] -= damage
            critical = " Critical!" if random() < 0.3 else ""
            return f"Rolled {dice} for {damage} damage.{critical}"
        if tool == "loot":
            return {"items": choices(RARITY, [70, 25, 5], k=3), "gold": int(random() * 500)}
        return self.hp
