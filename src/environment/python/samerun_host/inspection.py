"""Answers `inspect`: questions about the host's own process."""

from __future__ import annotations


def inspect_process(name: str, arguments: object, instance: object) -> object:
    """Any JSON value, or `{"unknown": reason}`."""
    return {"unknown": f"this host cannot inspect {name}"}
