"""Python imports strptime's module and compiles each format at first use, which would be once in every attempt."""

from __future__ import annotations

import datetime


def compile_time_formats(*formats: str) -> None:
    for each in formats:
        datetime.datetime.strptime(datetime.datetime(2000, 1, 1).strftime(each), each)
