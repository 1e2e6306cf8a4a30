"""Answers recorded from codex.exe, replayed on any machine. See fixtures/README.md."""

import json

import pytest

from tests.windows.predicted import predict
from tests.windows.record import RECORDING


@pytest.mark.parametrize(
    "case", list(map(json.loads, RECORDING.read_bytes().splitlines())), ids=lambda case: case["name"]
)
def test_answer(case, tmp_path, monkeypatch):
    assert predict(case, tmp_path.resolve(), monkeypatch) == case["answer"]
