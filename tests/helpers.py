"""What tests of every package share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def data(*parts):
    """A path in the folder of real scans and peers' figures, which is not part of the project."""
    if not os.environ.get("EVALKIT_TEST_DATA"):
        pytest.skip("EVALKIT_TEST_DATA does not name the folder of real test data")
    return Path(os.environ["EVALKIT_TEST_DATA"], *parts)


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not on PATH: {', '.join(missing)}")


def evalkit(*arguments, cwd=None, status=0):
    """Run the real command, and check its exit status and that it shows no traceback."""
    command = [sys.executable, "-m", "evalkit", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done
