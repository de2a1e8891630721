import re
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
TEXT = "".join((DOCS / page).read_text() for page in ("python.md", "pytorch.md"))


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL))
def test_the_code_in_the_docs_runs(code):
    if "torch" in code:
        pytest.importorskip("torch")
    names = {}
    exec(code, names)
    sys.modules.pop("lietorch_backends", None)
    assert "torsor" in names
