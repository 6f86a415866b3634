"""Login tokens. Each expires at the task's time plus one draw from the global generator."""

from __future__ import annotations

import random
from datetime import datetime, timedelta, timezone
from typing import TypedDict

import jwt
from appworld.common.utils import import_apis_module

_LIFETIMES = range(600, 1800)
_APPWORLD_DEFAULT_SEED = 100
_SEEDS_TO_TRY = 2000
_FALSE_HINT_RATE = 0.01


class SeedEvidence(TypedDict):
    expiries: list[int]
    logins: int
    declared: int


def unissued_token(app: str, like: str) -> str:
    """A valid token of the same user, with a lifetime that no login gives. Making it draws nothing."""
    subject = jwt.decode(like, options={"verify_signature": False})["sub"]
    lifetime = timedelta(seconds=_LIFETIMES.stop)
    return str(import_apis_module(app).logging_manager.create_access_token(data={"sub": subject}, expires=lifetime))


def _chance_of_fit(seed: int, lifetimes: set[int], draws: int) -> float | None:
    """How often a wrong seed would give these lifetimes as early as `seed` does. None if it does not give them."""
    generator, missing = random.Random(seed), set(lifetimes)
    for drawn in range(1, draws + 1):
        missing.discard(generator.randrange(_LIFETIMES.start, _LIFETIMES.stop))
        if not missing:
            return (drawn / len(_LIFETIMES)) ** len(lifetimes)
    return None


def fit_seed(evidence: SeedEvidence, task_time: datetime) -> int | None:
    """A seed other than the declared one that explains the tokens, unless luck could explain the fit as well."""
    now = int(task_time.replace(tzinfo=task_time.tzinfo or timezone.utc).timestamp())
    lifetimes = {expiry - now for expiry in evidence["expiries"] if expiry - now in _LIFETIMES}
    draws = min(max(evidence["logins"], len(lifetimes)), len(_LIFETIMES))
    if not lifetimes or _chance_of_fit(evidence["declared"], lifetimes, draws) is not None:
        return None
    for tried, seed in enumerate([_APPWORLD_DEFAULT_SEED, 123, 42, *range(_SEEDS_TO_TRY)], 1):
        chance = _chance_of_fit(seed, lifetimes, draws)
        if chance is not None and chance * tried < _FALSE_HINT_RATE:
            return seed
    return None
