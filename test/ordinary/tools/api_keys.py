import json
import secrets
import time

NINETY_DAYS = 90 * 86400


class KeyStore:
    def __init__(self):
        self.keys = {}

    def create_key(self, label):
        created = int(time.time())
        key_id = f"key_{secrets.token_hex(6)}"
        self.keys[key_id] = {"label": label, "active": True, "scope": "read"}
        secret = "demo_" + secrets.token_urlsafe(24)
        return {"id": key_id, "value": secret, "created": created, "expires": created + NINETY_DAYS}

    def rotate(self, key_id):
        return {"id": key_id, "value": f"demo_{secrets.token_urlsafe(24)}", "rotated": True}

    def revoke(self, key_id):
        self.keys[key_id]["active"] = False
        return {"ok": True}

    def list_keys(self):
        return {key_id: key["active"] for key_id, key in self.keys.items()}


class Environment:
    def __init__(self, task):
        self.store = KeyStore()

    def call(self, tool, arguments):
        return json.dumps(getattr(self.store, tool)(**arguments), indent=2)

    def state(self):
        return {"keys": [dict(key, id=key_id) for key_id, key in self.store.keys.items()]}
