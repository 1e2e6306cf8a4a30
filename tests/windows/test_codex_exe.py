"""codexlint beside codex.exe, both on Windows, on cases other than the recorded ones."""

import pytest

from tests.windows.cases import generate
from tests.windows.predicted import predict
from tests.windows.record import answer


@pytest.mark.parametrize("case", list(generate(seed=1)), ids=lambda case: case["name"])
def test_both_answer_alike(case, tmp_path, monkeypatch):
    assert predict(case, tmp_path / "ours", monkeypatch) == answer(case, tmp_path / "theirs")
