"""Watches OS entropy, and replaces it with a seeded stream on request.

UUIDs, `secrets`, and generators made without a seed (NumPy's too) all draw from it.
"""

from __future__ import annotations

import os
import random
import uuid

from . import reads, tape

_real_urandom = os.urandom
_stream: random.Random | None = None
_stream_apart: random.Random | None = None
_taped_address: bytes | None = None


def pin(seed: int | None, phase: str) -> None:
    """Each phase has its own stream, so that an id made at import is not made again by the first step."""
    global _stream, _stream_apart
    _stream = None if seed is None else random.Random(f"samerun entropy {seed} {phase}")
    _stream_apart = None if seed is None else random.Random(f"samerun entropy apart {seed} {phase}")


def _draw(api: str, size: int) -> bytes:
    reads.note("entropy", api)
    return _real_urandom(size) if _stream is None else _stream.randbytes(size)


def _draw_bytes(api: str, size: int) -> bytes:
    return tape.random_bytes("entropy", api, _draw(api, size))


def draw_apart(api: str, size: int) -> bytes:
    """For a source that only a tape controls. It has its own stream, so that it shifts no other draw."""
    reads.note("entropy", api)
    return _real_urandom(size) if _stream_apart is None else _stream_apart.randbytes(size)


def _machine_address(pinned: bytes) -> bytes:
    """A machine has one address, so a tape gives it once."""
    global _taped_address
    if _taped_address is None and (call := tape.call("entropy", "uuid.uuid1")):
        _taped_address = call.random_bytes(pinned)
    return _taped_address or pinned


def install() -> None:
    seed_generator, make_uuid1 = random.Random.seed, uuid.uuid1

    def seed(self: random.Random, a: int | str | bytes | None = None, version: int = 2) -> None:
        seed_generator(self, int.from_bytes(_draw("random.Random", 32), "big") if a is None else a, version)

    def uuid1(node: int | None = None, clock_seq: int | None = None) -> uuid.UUID:
        drawn = _draw("uuid.uuid1", 8)
        if node is None and _stream is not None:
            node = int.from_bytes(_machine_address(drawn[:6]), "big")
        if clock_seq is None:
            clock_seq = int.from_bytes(tape.random_bytes("entropy", "uuid.uuid1", drawn[6:]), "big") & 0x3FFF
        # With a sequence given, the library reads our clock, and leaves the global generator alone.
        return make_uuid1(node, clock_seq)

    random.Random.seed = seed  # type: ignore[assignment]
    reads.StandIn(os, "urandom", lambda size: _draw_bytes("os.urandom", size))
    reads.StandIn(random, "_urandom", lambda size: _draw_bytes("secrets", size))
    reads.StandIn(uuid, "uuid1", uuid1)
    if hasattr(os, "getrandom"):
        reads.StandIn(os, "getrandom", lambda size, flags=0: _draw_bytes("os.getrandom", size))
