"""Leaves TLS out on diverted connections. The gateway speaks it to the real server, with the tool's own settings."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import socket
import ssl
from collections.abc import Callable

from .network import Failure, is_diverted

_TLS_FOLLOWS = b"\x01"
_Context = ssl.SSLContext.__mro__[1]


def _given(context: ssl.SSLContext) -> dict[str, list[str]]:
    """What was loaded into a context, which Python cannot read back."""
    given: dict[str, list[str]] = vars(context).setdefault("_samerun", {})
    return given


def _text_of(path: str | os.PathLike[str]) -> str:
    with open(path, encoding="latin-1") as file:
        return file.read()


def _load_verify_locations(
    context: ssl.SSLContext, cafile: str | None = None, capath: str | None = None, cadata: str | bytes | None = None
) -> None:
    _Context.load_verify_locations(context, cafile, capath, cadata)  # type: ignore[attr-defined]
    hashed = glob.glob(os.path.join(glob.escape(os.fspath(capath)), "*.[0-9]")) if capath else []
    texts = [_text_of(path) for path in [cafile, *hashed] if path and os.path.exists(path)]
    if cadata:
        texts.append(cadata if isinstance(cadata, str) else ssl.DER_cert_to_PEM_cert(cadata))
    _given(context).setdefault("ca", []).extend(texts)


def _load_cert_chain(
    context: ssl.SSLContext, certfile: str, keyfile: str | None = None, password: object = None
) -> None:
    _Context.load_cert_chain(context, certfile, keyfile, password)  # type: ignore[attr-defined]
    phrase = password() if callable(password) else password
    text = phrase.decode() if isinstance(phrase, (bytes, bytearray)) else str(phrase or "")
    _given(context)["identity"] = [_text_of(certfile), _text_of(keyfile or certfile), text]


def _set_default_verify_paths(context: ssl.SSLContext) -> None:
    _Context.set_default_verify_paths(context)  # type: ignore[attr-defined]
    _given(context)["usual"] = []
    with contextlib.suppress(KeyError, OSError):
        _given(context).setdefault("ca", []).append(_text_of(os.environ["SSL_CERT_FILE"]))


class _Unencrypted:
    """Stands in for OpenSSL's connection. `receive` gives b"" at the end, and raises if nothing has come yet."""

    session = None
    session_reused = server_side = False

    def __init__(
        self, context: ssl.SSLContext, name: str | None, send: Callable[[bytes], int], receive: Callable[[int], bytes]
    ) -> None:
        self.context, self.server_hostname, self._send, self._receive = context, name, send, receive
        given = _given(context)
        trust = {
            "verify": context.verify_mode != ssl.CERT_NONE,
            "checkName": context.check_hostname,
            "usual": "usual" in given,
            "ca": given.get("ca", []),
            **({"servername": name} if name else {}),
            **dict(zip(("cert", "key", "passphrase"), given.get("identity", []))),
        }
        self._hello = _TLS_FOLLOWS + json.dumps(trust).encode() + b"\n"
        self._greeting = b""

    def do_handshake(self) -> None:
        while self._hello:
            self._hello = self._hello[self._send(self._hello) :]
        while not self._greeting.endswith(b"\n"):
            if not (more := self._receive(4096)):
                raise ssl.SSLEOFError(ssl.SSL_ERROR_EOF, "EOF occurred in violation of protocol")
            self._greeting += more
        failure: Failure | None = json.loads(self._greeting).get("failure")
        if failure and failure["code"].startswith(("ERR_SSL", "EPROTO", "ECONN")):
            raise ssl.SSLError(ssl.SSL_ERROR_SSL, f"[SSL] {failure['message']}")
        if failure:
            text = f"[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {failure['message']}"
            raise ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, text)

    def read(self, size: int = 1024, buffer: memoryview | None = None) -> bytes | int:
        self.do_handshake()
        if buffer is None:
            return self._receive(size)
        view = memoryview(buffer).cast("B")
        data = self._receive(min(size, len(view)) if size > 0 else len(view))
        view[: len(data)] = data
        return len(data)

    def write(self, data: bytes) -> int:
        self.do_handshake()
        return self._send(data)

    def getpeercert(self, binary_form: bool = False) -> object:
        # Some clients match the name themselves.
        name = self.server_hostname or ""
        return b"" if binary_form else {"subjectAltName": (("IP Address" if name[-1:].isdigit() else "DNS", name),)}

    def pending(self) -> int:
        return 0

    def version(self) -> str:
        return "TLSv1.3"

    def cipher(self) -> tuple[str, str, int]:
        return ("TLS_AES_256_GCM_SHA384", "TLSv1.3", 256)

    def shutdown(self) -> None:
        return None

    # With no protocol agreed, a client that could speak HTTP/2 speaks HTTP/1.1.
    selected_alpn_protocol = shutdown
    compression = get_unverified_chain = get_verified_chain = shutdown


def _wrap_socket(
    context: ssl.SSLContext, sock: socket.socket, server_side: bool, server_hostname: str | None = None, **more: object
) -> object:
    # A socket that is wrapped before it connects is about to be diverted.
    if server_side or (not is_diverted(sock) and _is_connected(sock)):
        return _Context._wrap_socket(context, sock, server_side, server_hostname, **more)  # type: ignore[attr-defined]

    def send(data: bytes) -> int:
        try:
            return socket.socket.send(sock, data)
        except BlockingIOError:
            raise ssl.SSLWantWriteError(ssl.SSL_ERROR_WANT_WRITE, "The operation did not complete (write)") from None

    def receive(size: int) -> bytes:
        try:
            return socket.socket.recv(sock, size)
        except BlockingIOError:
            raise _nothing_yet() from None
        except socket.timeout:
            raise socket.timeout("The read operation timed out") from None

    return _Unencrypted(context, server_hostname, send, receive)


def _is_connected(sock: socket.socket) -> bool:
    with contextlib.suppress(OSError):
        return bool(sock.getpeername())
    return False


def _nothing_yet() -> ssl.SSLError:
    return ssl.SSLWantReadError(ssl.SSL_ERROR_WANT_READ, "The operation did not complete (read)")


def _wrap_bio(
    context: ssl.SSLContext,
    incoming: ssl.MemoryBIO,
    outgoing: ssl.MemoryBIO,
    server_side: bool,
    server_hostname: str | None = None,
    **more: object,
) -> object:
    if server_side:
        return _Context._wrap_bio(context, incoming, outgoing, server_side, server_hostname, **more)  # type: ignore[attr-defined]

    def receive(size: int) -> bytes:
        if not incoming.pending and not incoming.eof:
            raise _nothing_yet()
        return incoming.read(size)

    return _Unencrypted(context, server_hostname, outgoing.write, receive)


def install() -> None:
    for method in (_load_verify_locations, _load_cert_chain, _set_default_verify_paths):
        setattr(ssl.SSLContext, method.__name__.removeprefix("_"), method)
    for wrap in (_wrap_socket, _wrap_bio):
        setattr(ssl.SSLContext, wrap.__name__, wrap)
