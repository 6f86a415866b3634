import gymnasium


class Environment:
    def __init__(self, task: dict[str, int]) -> None:
        self.game = gymnasium.make("CartPole-v1")
        self.observation, _ = self.game.reset(seed=task.get("seed"))

    def call(self, tool: str, arguments: dict[str, int]) -> dict[str, object]:
        self.observation, reward, terminated, truncated, _ = self.game.step(arguments["action"])
        return {"observation": self.observation.tolist(), "reward": reward, "done": terminated or truncated}

    def state(self) -> dict[str, list[object]]:
        return {"observation": [self.observation]}

    def close(self) -> None:
        self.game.close()
