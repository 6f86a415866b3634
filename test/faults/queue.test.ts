import { describe, it } from "vitest";
import { hasPython } from "../helpers/machine.js";
import { hasRedis } from "../helpers/redis.js";
import { strikeQueue } from "./queue.js";

describe.skipIf(!hasRedis || !hasPython)(
  "a fault in a queue makes nothing false (needs Python, and Redis or Valkey)",
  () => {
    it.each(["the worker's hosts are killed", "the command is killed", "the server is emptied"] as const)(
      "%s",
      (name) => strikeQueue(name, "quick"),
    );
  },
);
