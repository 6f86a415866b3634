import { describe, expect, test } from "vitest";
import { hasSandbox } from "../helpers/machine.js";
import { attemptsOf, javascript, python, pythonWith } from "./support.js";

const PLACES = '["here", os.path.expanduser("~/home"), tempfile.gettempdir() + "/temporary"]';

describe("an attempt sees nothing that an earlier one left in", () => {
  test.each([
    ["a class attribute, in Python", python("class Kept: items = []", "Kept.items.append(1)\nreturn len(Kept.items)")],
    [
      "a variable, in Python",
      python("import os", "os.environ['N'] = os.environ.get('N', '') + '1'\nreturn os.environ['N']"),
    ],
    [
      "files, in Python",
      python(
        "import os, tempfile",
        `return max(open(path, "a").write("x") and os.path.getsize(path) for path in ${PLACES})`,
      ),
    ],
    [
      "a file made at import, in Python",
      python("open('n', 'w').close()", "with open('n', 'a') as file: file.write('1')\nreturn open('n').read()"),
    ],
    ["a folder made at import, in Python", python("import os\nos.mkdir('made')", "os.rmdir('made')\nreturn 1")],
    [
      "a thread started at import, in Python",
      python(
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\nitems = pool.submit(list).result()",
        "pool.submit(items.append, 1).result()\nreturn len(items)",
      ),
    ],
    [
      "a file that JavaScript made at import",
      javascript('import fs from "node:fs"; fs.appendFileSync("n", "1");', 'return fs.readFileSync("n", "utf8");'),
    ],
  ])("%s", async (_, files) => {
    const attempt = await attemptsOf(files);
    expect([(await attempt()).output, (await attempt()).output]).toEqual(["1", "1"]);
  });

  test.runIf(process.platform === "linux").each([
    ["shared memory, in Python", python("import mmap\nshared = mmap.mmap(-1, 1)", "shared[0] += 1\nreturn shared[0]")],
    [
      "a semaphore, in Python",
      python("import multiprocessing\nfree = multiprocessing.Semaphore(2)", "free.acquire()\nreturn free.get_value()"),
    ],
  ])("%s (needs Linux)", async (_, files) => {
    const attempt = await attemptsOf(files);
    expect([(await attempt()).output, (await attempt()).output]).toEqual(["1", "1"]);
  });

  const START =
    "setsid sleep 60 >/dev/null 2>&1 & until grep -qs ^sleep /proc/$!/comm; do :; done; cat /proc/[0-9]*/comm | grep -c ^sleep";
  test.runIf(hasSandbox).each([
    ["Python", python("import subprocess", `return subprocess.getoutput("${START}")`)],
    [
      "JavaScript",
      javascript('import { execSync } from "node:child_process";', `return String(execSync("${START}")).trim();`),
    ],
  ])("a background process of %s (needs bubblewrap)", async (_, files) => {
    const attempt = await attemptsOf(files);
    expect([(await attempt()).output, (await attempt()).output]).toEqual(["1", "1"]);
  });
});

test("Python's own sources of entropy differ under N, and are pinned under H", async () => {
  const draws =
    "early.random(), random.Random().random(), secrets.token_hex(), random.SystemRandom().random(), str(uuid.uuid4()), str(uuid.uuid1()), urandom(8).hex()";
  const attempt = await attemptsOf(
    python("import random, secrets, uuid\nfrom os import urandom\nearly = random.Random()", `return [${draws}]`),
  );
  const drawn = async (control, repetition) => JSON.parse((await attempt(control, repetition)).output);
  expect(new Set([...(await drawn("N", 1)), ...(await drawn("N", 2))]).size).toBe(14);
  expect(await drawn("H", 1)).toEqual(await drawn("H", 2));
});

test("NumPy's global generator is seeded under N, its others only under H, and its arrays are printed whole (needs Python)", async () => {
  const attempt = await attemptsOf(
    python(
      "import numpy\nfrom numpy.random import rand\nearly = numpy.random.default_rng()",
      "return [rand(), early.random(), numpy.random.default_rng().random(), numpy.arange(2000)]",
    ),
    await pythonWith("gymnasium==1.2.0"),
  );
  const agreement = async (control) => {
    const [one, other] = [
      JSON.parse((await attempt(control, 1)).output),
      JSON.parse((await attempt(control, 2)).output),
    ];
    expect(one.pop()).toHaveLength(2000);
    return one.map((value, at) => value === other[at]);
  };
  expect(await agreement("N")).toEqual([true, false, false]);
  expect(await agreement("H")).toEqual([true, true, true]);
});

test("the state of a Python container holds its values, not only the keys that it iterates over", async () => {
  const bag =
    "class Bag:\n  def __init__(self): self.items = {'key': 'hidden'}\n  def __len__(self): return 1\n  def __iter__(self): return iter(self.items)";
  const attempt = await attemptsOf(python(bag, "pass", "def state(self): return {'bags': [Bag()]}"));
  expect((await attempt()).snapshots[0].tables.bags.json).toContain("hidden");
});

test.each([
  ["be async", "async def __init__(self, task): self.value = await asyncio.sleep(0, 'ready')"],
  ["run a coroutine", "def __init__(self, task): self.value = asyncio.run(asyncio.sleep(0, 'ready'))"],
  ["start a task", "def __init__(self, task): self.value = asyncio.create_task(asyncio.sleep(0, 'ready'))"],
])("the constructor of an async Python environment may %s", async (_, initializer) => {
  const attempt = await attemptsOf(
    python("import asyncio", "return self.value", `${initializer}\nasync def close(self): pass`),
  );
  expect((await attempt()).output).toBe("ready");
});
