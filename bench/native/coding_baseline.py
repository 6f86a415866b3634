"""Runs each line's commands in a plain loop, on a new copy of its tree. It checks and keeps nothing."""

import json
import os
import subprocess
import sys

for line in sys.stdin:
    run = json.loads(line)
    tree = os.path.join(os.environ["SAMERUN_START"], run["tree"])
    subprocess.run(["sh", "-c", 'find . -mindepth 1 -delete && cp -R "$0/." .', tree], cwd="/testbed", check=True)
    for command in run["commands"]:
        subprocess.run(["bash", "-lc", command], cwd="/testbed", stdin=subprocess.DEVNULL, capture_output=True)
