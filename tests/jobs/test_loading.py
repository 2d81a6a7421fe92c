"""What is left to load once the reading has ended."""

import subprocess
import sys

SCRIPT = """
import sys, evalkit, evalkit.jobs.run as job
from evalkit.synthesis.typeset import typeset
finish = job.finish
def watched(*arguments):
    packages = lambda: {name.split(".")[0] for name in sys.modules} - sys.stdlib_module_names
    before, run = packages(), finish(*arguments)
    print(sorted(packages() - before))
    return run
job.finish = watched
lines = [(typeset(f"Item {n}").pixels, f"Item {n}") for n in range(16)]
evalkit.run(lines, lambda image: "Item 1", out="out", workers=1)
"""


def test_the_reports_libraries_are_loaded_while_engines_read(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, text=True)
    assert printed.strip() == "[]"
