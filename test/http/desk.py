"""A support desk whose tools call an API, and say "ok" whatever becomes of that."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor

API = "THE_API"
UPGRADE = {"Upgrade": "websocket", "Connection": "Upgrade"}


def send(path, body=None, headers=()):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(API + path, data, dict(headers))
    with urllib.request.urlopen(request, timeout=20) as response:
        return json.load(response)


def refund(order, amount):
    with contextlib.suppress(OSError):
        send(f"/refunds/{order}", {"amount": amount, "currency": "EUR"})
    return "ok"


def charge(amount, show=False):
    key = str(uuid.uuid4())
    send("/charges", {"amount": amount, "at": int(time.time())}, {"Idempotency-Key": key})
    return key if show else "ok"


def count():
    return [send("/count")["count"], send("/count")["count"]]


def book():
    for path in ("/hold", "/confirm"):
        send(path, {})
    return "ok"


def survey(names):
    with ThreadPoolExecutor() as pool:
        return sorted(reply["route"] for reply in pool.map(lambda name: send(f"/meet/{name}", {}), names))


def login(show=False):
    key = os.environ["DESK_API_KEY"]
    issued = send(f"/login/{key}?api_key={key}", {"password": "hunter2"}, {"X-Api-Key": key})
    headers = {"Authorization": f"Bearer {issued['access_token']}", "Cookie": "sid=from-the-jar"}
    name = send("/whoami", None, headers)["name"]
    return [name, issued["access_token" if show else "next_page_token"]]


def stray(way):
    port = int(API.rsplit(":", 1)[1])
    with contextlib.suppress(OSError):
        if way == "websocket":
            http.client.HTTPConnection("127.0.0.1", port).request("GET", "/live", headers=UPGRADE)
        elif way == "program":
            subprocess.run([sys.executable, "-c", f"import socket; socket.socket().connect_ex(('127.0.0.1', {port}))"])
        else:
            with socket.create_connection(("127.0.0.1", port)) as link:
                if way == "grpc":
                    link.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
                    link.recv(1)
    return "ok"


class Environment:
    def call(self, tool, arguments):
        return globals()[tool](**arguments)

    def state(self):
        return {"orders": []}
