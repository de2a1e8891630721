import pytest
from hypothesis import settings

import torsor

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=sorted({"cpu", torsor.default_device()}))
def device(request):
    return request.param
