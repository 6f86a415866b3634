"""Exceptions that end an attempt. Any other exception from a tool is an observation."""

from __future__ import annotations


class Censor(BaseException):
    """Not an Exception, so that a tool's own `except Exception` cannot turn it into output."""

    ending = "infrastructure"
    setup = False

    def message(self) -> dict[str, object]:
        return {"ending": self.ending, "reason": str(self), "setup": self.setup}


class Refused(Censor):
    """The action must not be run."""

    ending = "stopped"


class CapReached(Censor):
    """A declared cap was hit."""

    ending = "resource"


class SetupError(Censor):
    """The user must mend something: their file, the runtime or a setting. Say what, and how."""

    setup = True
