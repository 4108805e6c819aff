import os

import pytest


def missing(reason):
    """Skip for want of an outside program. CI installs them all, so there the same gap is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason} CI may not skip this test.")
    pytest.skip(reason)
