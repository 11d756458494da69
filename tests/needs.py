"""Programs that some tests need."""

import os

import pytest


def need(found, what):
    """Skip on a user's machine that lacks `what`; CI must have everything."""
    if found:
        return found
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI may not skip")
    return pytest.skip(f"needs {what}")
