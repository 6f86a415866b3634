"""Tools that share one connection."""

import http.client
import ssl
from pathlib import Path

SERVER = "THE_API".removeprefix("https://")


class Environment:
    def __init__(self, task):
        trust = ssl.create_default_context(cafile=Path(__file__).parent / "cert.pem")
        self.connection = http.client.HTTPSConnection(SERVER, context=trust)

    def call(self, tool, arguments):
        if tool == "get":
            self.connection.request("GET", arguments["path"])
            return self.connection.getresponse().read().decode()
        try:
            http.client.HTTPSConnection(SERVER).request("GET", "/never")
        except ssl.SSLCertVerificationError:
            return "refused"
        return "trusted"
