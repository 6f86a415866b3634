"""Grades one case with the package's own scorer."""

from __future__ import annotations

import copy
from pathlib import Path
from types import SimpleNamespace

from bfcl_decoding import Calls
from bfcl_eval_guard import surfacing_refusals
from bfcl_logging import logged_json
from bfcl_package import Case, scorer

# The scorer decodes replies itself. It is given calls that are decoded already, and a handler that passes them on.
_PASS_THROUGH = SimpleNamespace(decode_execute=lambda calls, **_options: calls or [])


def _score_row(case: Case, calls: Calls | str, model: str, category: str) -> dict[str, object]:
    entry, case_id = copy.copy(case.entry), case.entry["id"]
    if hasattr(scorer, "_evaluate_single_multi_turn_entry"):
        truth = case.answer["ground_truth"]
        return dict(
            scorer._evaluate_single_multi_turn_entry(_PASS_THROUGH, case_id, calls, truth, entry, model, category)
        )
    # Earlier releases only score whole files: a header, then a row for each failure.
    written: list[dict[str, object]] = []
    vars(scorer)["write_list_of_dicts_to_file"] = lambda _name, rows, _folder: written.extend(rows)
    results = [{"id": case_id, "result": calls}]
    scorer.multi_turn_runner(_PASS_THROUGH, results, [entry], [case.answer], model, category, Path())
    return written[1] if len(written) > 1 else {"valid": True}


def score(case: Case, calls: Calls | str, model: str, category: str) -> dict[str, object]:
    """The verdict. A text in place of the calls is the message of a failed inference."""
    with surfacing_refusals():
        row = _score_row(case, calls, model, category)
    return {"success": row["valid"], "diagnostics": logged_json(row.get("error"))}
