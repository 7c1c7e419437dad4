import pytest
from hypothesis import settings

from tests.samples import topical_documents

# No deadline: the first example of a test may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def topical():
    """600 documents on three topics, and their labels."""
    return topical_documents(600)
