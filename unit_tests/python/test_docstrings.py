import doctest
import importlib
import importlib.util
import inspect

import numpy as np
import pytest

import torsor

MODULES = ["", ".box", ".lie", ".linalg", ".score", ".io"]
NAMES = {"torsor": torsor, "np": np}
TORCH_NAMES = {}
if importlib.util.find_spec("torch"):
    MODULES += [".torch", ".torch.lie", ".torch.lietorch_backends"]
    TORCH_NAMES["torch"] = importlib.import_module("torch")


def is_public(module, name, value):
    """A module without __all__ also holds the helpers that it imports."""
    if name.startswith("_") or not callable(value) or inspect.isclass(value):
        return False
    if hasattr(module, "__all__"):
        return name in module.__all__
    homes = [module.__name__]
    if module is torsor.box:
        homes += ["torsor._contact", "torsor._index", "torsor._transform"]
    return getattr(value, "__module__", None) in homes


def documented():
    found = {"torsor.io.Benchmark.evaluate": torsor.io.Benchmark.evaluate}
    for suffix in MODULES:
        module = importlib.import_module(f"torsor{suffix}")
        own = {name: v for name, v in vars(module).items() if is_public(module, name, v)}
        assert own, module
        found |= {f"{module.__name__}.{name}": value for name, value in own.items()}
    classes = {"Tensor": torsor.Tensor, "box.Index": torsor.box.Index}
    for name, kind in (classes | {"solve.Problem": torsor.solve.Problem}).items():
        path = f"torsor.{name}"
        found[path] = kind
        found |= {f"{path}.{n}": getattr(kind, n) for n in vars(kind) if not n.startswith("_")}
    return found | {"torsor.Tensor.__init__": torsor.Tensor.__init__}


DOCUMENTED = documented()


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_public_function_has_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = NAMES | (TORCH_NAMES if name.startswith("torsor.torch.") else {})
    text = inspect.getdoc(DOCUMENTED[name]) or ""
    test = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    assert any(example.want for example in test.examples), "it has no example with an output"
    assert not text.startswith(">>>"), "it does not say what it gives"
    used = name.removesuffix(".__init__").rpartition(".")[2]
    assert any(f".{used}" in example.source for example in test.examples), "it is not called"

    report = []
    result = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert not result.failed, "".join(report)
