"""Recognises, by its words, a command that failed for want of something that the original machine may have had."""

from __future__ import annotations

import re

from shell_command import CUT, MOST_OUTPUT_MIB

_NETWORK = "the step needed the network, which the sandbox does not have"
_PACKAGE = "the step needed a missing package or program; --python names an interpreter that has its packages"
_VERSION = "the step needed another version of Python or of a package; name a prepared interpreter with --python"
_WRITE = "the step needed to write outside the tree, the home folder and /tmp, which the sandbox refuses"

# A word to look for first, since that is far quicker than a pattern; the pattern of the whole sign; the reason.
_SIGNS = [
    ("unreachable", r"Network is unreachable", _NETWORK),
    ("name resolution", r"Temporary failure in name resolution", _NETWORK),
    ("Connection refused", r"Connection refused", _NETWORK),
    ("service not known", r"Name or service not known", _NETWORK),
    ("resolve", r"Could not resolve \w+|unable to resolve host", _NETWORK),
    ("failure resolving", r"Temporary failure resolving", _NETWORK),
    ("getaddrinfo", r"getaddrinfo (?:EAI_AGAIN|ENOTFOUND)", _NETWORK),
    ("No module named", r"No module named '?[\w.]+", _PACKAGE),
    ("Cannot find", r"Cannot find (?:module|package) '[^./'][^'\n]{0,200}'", _PACKAGE),
    ("not found", r"(?m)(?<=: )[^\s:/]{1,200}: (?:command )?not found$", _PACKAGE),
    ("NotFound", r"(?:PackageNotFoundError|DistributionNotFound): .{0,200}", _PACKAGE),
    ("cannot import name", r"cannot import name '\w+' from '[\w.]+' \((?!TOP/)(?=/)", _VERSION),
    ("has no attribute", r"module '(?:collections|inspect|asyncio|ast|time)' has no attribute '\w+'", _VERSION),
    ("Read-only", r"Read-only file system", _WRITE),
    (CUT, re.escape(CUT), f"the step printed more than the {MOST_OUTPUT_MIB} MiB that are kept"),
]


def unmet(text: str, top: str) -> list[dict[str, str]]:
    """Each need has a `reason`, and the `sign` that showed it: if the archive has that too, it explains nothing."""
    needs = {}
    for word, pattern, reason in _SIGNS:
        if word in text:
            for sign in re.findall(pattern.replace("TOP", re.escape(top)), text)[:10]:
                needs[sign] = {"reason": reason, "sign": sign}
    return list(needs.values())
