"""The docstrings of the Lie ops."""


def describe(name: str, for_torch: bool = False) -> str:
    return name


def describe_for_lietorch(name: str) -> str:
    return name
