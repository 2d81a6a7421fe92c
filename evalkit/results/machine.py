"""The software and hardware that made a run. Nothing here names the user or the host."""

import os
import platform
from datetime import date
from importlib.metadata import version

_LIBRARIES = (
    *("ocr-evalkit", "rapidfuzz", "regex", "numpy", "opencv-python-headless", "Pillow"),
    *("uharfbuzz", "matplotlib"),
)


def describe_machine() -> dict[str, str]:
    return {
        "Date": date.today().isoformat(),
        "Machine": f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores",
        "Python": platform.python_version(),
        "Libraries": ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
    }
