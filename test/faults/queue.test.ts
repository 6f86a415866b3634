import { it } from "vitest";
import { hasPython } from "../helpers/machine.js";
import { hasRedis } from "../helpers/redis.js";
import { strikeQueue } from "./queue.js";

// The release tests have every fault of a queue.
it.skipIf(!hasRedis || !hasPython)(
  "killing a worker's hosts makes nothing false (needs Python, and Redis or Valkey)",
  () => strikeQueue("the worker's hosts are killed", "quick"),
);
