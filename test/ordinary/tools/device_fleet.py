import base64
import os
import uuid


class Environment:
    def __init__(self, task):
        self.devices = {}

    def call(self, tool, arguments):
        if tool == "enroll":
            device = uuid.uuid1()
            pairing = base64.b64encode(os.urandom(12)).decode()
            self.devices[str(device)] = arguments["model"]
            return f"device={device} pairing={pairing} firmware=2.4.1"
        if tool == "retire":
            return f"retired {self.devices.pop(arguments['device'])}"
        return self.devices
