"""Where evalkit keeps what several runs share."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if named := os.environ.get("EVALKIT_CACHE"):
        return Path(named).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("evalkit")
