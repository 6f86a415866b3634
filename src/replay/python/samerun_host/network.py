"""Diverts this process's TCP connections to the runner's gateway, below every HTTP client. Only under --http."""

from __future__ import annotations

import _socket
import errno
import ipaddress
import json
import os
import socket
from collections.abc import Callable
from typing import TypedDict, cast

_FOLDER = os.environ["SAMERUN_HTTP"]
_INTERNET = (socket.AF_INET, socket.AF_INET6)
# A range that is retired and yet not private, since some tools refuse private addresses.
_MADE_UP = "192.88.99."

_real_getaddrinfo = socket.getaddrinfo
_Plain = _socket.socket
_made_up: dict[str, str] = {}
_names: dict[str, str] = {}
# By descriptor, since TLS moves one into a new object.
_peers: dict[int, tuple[object, ...]] = {}
_errors: dict[int, int] = {}


class Failure(TypedDict):
    stage: str
    code: str
    message: str


class _Answer(TypedDict, total=False):
    failure: Failure
    own: bool
    socket: str


def _ask(op: str, host: str, port: int) -> _Answer:
    with socket.socket(socket.AF_UNIX) as link:
        link.settimeout(None)
        link.connect(os.path.join(_FOLDER, "ask"))
        link.sendall(json.dumps({"op": op, "host": host, "port": port}).encode() + b"\n")
        with link.makefile("rb") as lines:
            answer: _Answer = json.loads(lines.readline())
    if "failure" in answer and answer["failure"]["stage"] == "lookup":
        if answer["failure"]["code"] == "EAI_AGAIN":
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return answer


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _getaddrinfo(
    host: str | bytes | None, port: str | int | None, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0
) -> object:
    """A name gets one address, by which `_connect` knows it again."""
    name = host.decode() if isinstance(host, bytes) else host
    if not name or _is_address(name) or flags & (socket.AI_PASSIVE | socket.AI_NUMERICHOST):
        return _real_getaddrinfo(host, port, family, type, proto, flags)
    name = name.encode("idna").decode().lower()
    address = "127.0.0.1" if name == "localhost" else _made_up.setdefault(name, f"{_MADE_UP}{len(_made_up) % 254 + 1}")
    found = _real_getaddrinfo(address, port, socket.AF_INET, type, proto)
    number = int(found[0][4][1])
    _ask("lookup", name, number)
    _names[f"{address} {number}"] = _names[address] = name
    return found


def is_diverted(sock: socket.socket) -> bool:
    if sock.family not in _INTERNET or sock.fileno() not in _peers:
        return False
    return not isinstance(_Plain.getsockname(sock), tuple)


def _connect(sock: socket.socket, address: tuple[str, int]) -> None:
    if sock.family not in _INTERNET or sock.type != socket.SOCK_STREAM:
        return _Plain.connect(sock, address)
    host, port = address[:2]
    name = _names.get(f"{host} {port}") or (_names.get(host) if host.startswith(_MADE_UP) else None)
    answer = _ask("connect", name or host, port)
    if answer.get("own"):
        return _Plain.connect(sock, address)
    number = getattr(errno, answer["failure"]["code"], errno.EIO) if "failure" in answer else 0
    if number and sock.gettimeout() != 0:
        raise socket.timeout("timed out") if number == errno.ETIMEDOUT else OSError(number, os.strerror(number))
    with socket.socket(socket.AF_UNIX) as link:
        link.settimeout(None)
        if not number:
            link.connect(os.path.join(_FOLDER, answer["socket"]))
        link.setblocking(sock.gettimeout() is None)
        os.dup2(link.fileno(), sock.fileno(), inheritable=False)
    _peers[sock.fileno()], _errors[sock.fileno()] = address, number
    if number:
        # An event loop learns of the failure later, and words it in its own way.
        raise BlockingIOError(errno.EINPROGRESS, os.strerror(errno.EINPROGRESS))
    return None


def _connect_ex(sock: socket.socket, address: tuple[str, int]) -> int:
    try:
        _connect(sock, address)
    except socket.gaierror:
        raise
    except OSError as error:
        return error.errno or errno.EAGAIN
    return 0


def _when_diverted(name: str, stand_in: Callable[[socket.socket, tuple[object, ...]], object]) -> None:
    """A diverted socket must still seem to be TCP."""
    plain = getattr(_Plain, name)

    def method(sock: socket.socket, *arguments: object) -> object:
        return stand_in(sock, arguments) if is_diverted(sock) else plain(sock, *arguments)

    setattr(socket.socket, name, method)


def _option(sock: socket.socket, arguments: tuple[object, ...]) -> object:
    if arguments == (socket.SOL_SOCKET, socket.SO_ERROR):
        return _errors.pop(sock.fileno(), 0)
    return _Plain.getsockopt(sock, *cast(tuple[int, int], arguments)) if arguments[0] == socket.SOL_SOCKET else 0


def install() -> None:
    socket.getaddrinfo = _getaddrinfo  # type: ignore[assignment]
    socket.socket.connect = _connect  # type: ignore[assignment]
    socket.socket.connect_ex = _connect_ex  # type: ignore[assignment]
    _when_diverted("setsockopt", lambda *_: None)
    _when_diverted("getsockopt", _option)
    _when_diverted("getpeername", lambda sock, _: _peers[sock.fileno()])
    _when_diverted("getsockname", lambda *_: ("127.0.0.1", 0))
