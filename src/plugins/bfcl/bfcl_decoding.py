"""Turns a model's raw replies into call strings, with the package's own decoders."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Optional

from bfcl_eval_guard import surfacing_refusals
from bfcl_package import base_handler, handler_utils, scorer

Decoder = Callable[[object], list[str]]
# By turn, then by reply. None stands for a reply that could not be decoded.
Calls = list[list[Optional[list[str]]]]

standard_decoder: Decoder = handler_utils.convert_to_function_call

if hasattr(scorer, "MODEL_CONFIG_MAPPING"):
    _CONFIGS = scorer.MODEL_CONFIG_MAPPING
else:
    # Older checkouts list only the handlers.
    _CONFIGS = {
        name: SimpleNamespace(model_handler=handler, is_fc_model="FC" in name)
        for name, handler in scorer.HANDLER_MAP.items()
    }

# Result folders spell a registered name with underscores for its slashes.
_REGISTERED = {name.replace("/", "_"): name for name in _CONFIGS}
# Later releases give a handler the vendor's name for the model, and earlier ones the registered name.
_USES_VENDOR_NAMES = "registry_name" in inspect.signature(base_handler.BaseHandler.__init__).parameters
_TAKE_A_TAG = {
    handler
    for handler in {config.model_handler for config in _CONFIGS.values()}
    if "has_tool_call_tag" in inspect.signature(handler.decode_execute).parameters
}
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_]|^(?=\d)")


class NeedsClient(Exception):
    """The decoder used something that only the handler's constructor sets."""


def handler_model_name(model: str) -> str:
    registered = _REGISTERED.get(model.replace("/", "_"))
    if registered and _USES_VENDOR_NAMES:
        return str(_CONFIGS[registered].model_name)
    return registered or model


def as_identifier(model: str) -> str:
    """The executor builds variable names from a model's name."""
    return _NOT_IN_A_NAME.sub("_", model)


def native_decoder(model: str) -> Decoder | None:
    """The decoder of the model's handler, whose constructor is skipped since it opens a client."""
    registered = _REGISTERED.get(model.replace("/", "_"))
    if registered is None:
        return None
    config = _CONFIGS[registered]
    handler = object.__new__(config.model_handler)
    vars(handler).update(model_name=handler_model_name(model), registry_name=registered, is_fc_model=config.is_fc_model)
    options = {"has_tool_call_tag": False} if config.model_handler in _TAKE_A_TAG else {}

    def decode(reply: object) -> list[str]:
        try:
            calls: list[str] = handler.decode_execute(reply, **options)
        except AttributeError as error:
            if getattr(error, "obj", None) is handler:
                raise NeedsClient(f"the decoder of {model} does not work without a model client") from error
            raise
        return calls

    return decode


def _decode_reply(decoder: Decoder, reply: object) -> list[str] | None:
    try:
        return decoder(reply)
    except NeedsClient:
        raise
    except Exception:
        # The harness takes any reply that it cannot decode for the end of the turn.
        return None


def decode_replies(decoder: Decoder, replies: list[list[object]]) -> Calls:
    with surfacing_refusals():
        return [[_decode_reply(decoder, reply) for reply in turn] for turn in replies]
