"""Imports a tau2-bench checkout without the packages that only a live run needs."""

from __future__ import annotations

import importlib

from samerun_host.endings import SetupError
from sdk_stubs import stub_packages

stub_packages(
    "aiohttp", "deepdiff", "dotenv", "fastapi", "gymnasium", "httpx", "langfuse", "litellm", "loguru", "matplotlib",
    "numpy", "openai", "pandas", "psutil", "redis", "requests", "rich", "scipy", "tabulate", "tenacity", "tqdm",
    "typer", "uvicorn", "websockets", "yaml",
)  # fmt: skip

try:
    evaluator = importlib.import_module("tau2.evaluator.evaluator")
    messages = importlib.import_module("tau2.data_model.message")
    simulations = importlib.import_module("tau2.data_model.simulation")
    tasks = importlib.import_module("tau2.data_model.tasks")
    utils = importlib.import_module("tau2.utils")
    registry = importlib.import_module("tau2.registry").registry
except (ImportError, SyntaxError) as error:
    raise SetupError(
        f"this tau2-bench checkout cannot be imported ({error}); name another commit, or a later Python with --python"
    ) from None

# Grading replaces the registry's own method.
makers_constructor = registry.get_env_constructor
