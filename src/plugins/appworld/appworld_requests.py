"""Watches a world's API requests and their responses, without standing between them."""

from __future__ import annotations

from collections import defaultdict

from appworld.common.utils import JsonPlus
from appworld.requester import Requester
from fastapi.encoders import jsonable_encoder
from httpx import Response


class RequestWatcher:
    def __init__(self, requester: Requester) -> None:
        self._requester = requester
        self._reported = len(requester.requests)
        self._statuses: dict[int, int] = {}
        # The tokens that each app issued, in order.
        self.tokens: dict[str, list[str]] = defaultdict(list)
        requester.client.event_hooks["response"].append(self._note)

    def _note(self, response: Response) -> None:
        # A request is logged just before it is sent. After a redirect, the last response counts.
        self._statuses[len(self._requester.requests) - 1] = response.status_code
        app, _, route = response.url.path.strip("/").partition("/")
        if route == "auth/token" and response.status_code == 200:
            response.read()
            self.tokens[app].append(response.json()["access_token"])

    def take(self) -> list[dict[str, object]]:
        """The requests since the last call, each as AppWorld writes it to api_calls.jsonl."""
        requests, start = self._requester.requests, self._reported
        statuses, self._statuses, self._reported = self._statuses, {}, len(requests)
        return [
            {
                "request": JsonPlus.dumps(jsonable_encoder(request)),
                **({"status": statuses[index]} if index in statuses else {}),
            }
            for index, request in enumerate(requests[start:], start)
        ]
