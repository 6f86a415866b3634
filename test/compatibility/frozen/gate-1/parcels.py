import json
import random
import secrets
import urllib.request
import uuid
from datetime import datetime


class Environment:
    def call(self, tool, arguments):
        body = json.dumps({"to": arguments["to"], "days": 3, "key": str(uuid.uuid4())}).encode()
        with urllib.request.urlopen("http://127.0.0.1:8471/parcels", body) as reply:
            carrier = json.load(reply)
        booked = datetime.now().isoformat()
        return {**carrier, "dock": random.randint(1, 9), "booked": booked, "token": "sk-" + secrets.token_hex(20)}
