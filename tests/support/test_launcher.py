"""What holds for every process that evalkit starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from evalkit.engines.programs import describe_exit, tells_of_a_kill
from evalkit.errors import EvalkitError
from evalkit.support.launcher import Child, EndedError
from evalkit.support.processes import ProcessPool
from tests.running.fixtures import ROOT, WINDOWS, alive, wait_until

pytestmark = pytest.mark.windows

SERVER = """
import os, subprocess, sys, tempfile, time
from tests.running.fixtures import Faulty, sleeper

def serve(parent):
    while True:
        parent.send(eval(parent.receive()))
"""


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    (tmp_path / "server.py").write_text(SERVER)
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))


def ask(child, expression, seconds=120):
    child.send(expression)
    return child.receive(seconds)


def script(folder, source, **popen):
    """With no `__main__` guard."""
    (folder / "script.py").write_text(source)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, folder / "script.py"], text=True, **pipes, **popen)


def test_standard_streams_are_the_childs_own_and_it_needs_no_fork(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os; os.write(1, b'Welcome\\nto Python'); vars(os).pop('fork', None)"
    )
    with closing(Child("server", os.environ)) as child:
        assert ask(child, "sys.stdin.read(), sys.argv[1:]") == ("", [])
        echo = "import sys; print('got', repr(sys.stdin.read()))"
        assert ask(child, f"subprocess.call([sys.executable, '-S', '-c', {echo!r}])") == 0
        assert ask(child, "bytes(range(256)) * 1000") == bytes(range(256)) * 1000
        with pytest.raises(EndedError) as ended:
            ask(child, "print('字', flush=True), os._exit(7)")
    assert ended.value.status == 7
    assert ended.value.printed.decode().split() == ["got", "''", "字"]


def test_memory_counts_that_of_an_orphan_and_closing_leaves_nothing():
    swell = "import time; ballast = b'x' * 400_000_000; time.sleep(600)"
    leave = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {swell!r}])"
    with closing(Child("server", os.environ, 0.3 * 2**30, scratch=True)) as child:
        draft = Path(ask(child, "tempfile.mkstemp()[1]"))
        assert draft.parent.parent == Path(tempfile.gettempdir())
        family = ask(child, "os.getpid(), sleeper(True).pid")
        with pytest.raises(MemoryError, match=r"0\.3 GB"):
            ask(child, f"subprocess.call([sys.executable, '-c', {leave!r}]), time.sleep(600)")
    assert not alive(family)
    assert not draft.parent.exists()


def test_the_memory_limit_holds_for_a_child_that_always_answers_quickly():
    with closing(Child("server", os.environ, 0.1 * 2**30)) as child:
        leak = "vars(sys).setdefault('leak', []).append(b'x' * 200_000), time.sleep(0.01)"
        with pytest.raises(MemoryError, match=r"0\.1 GB"):
            all(ask(child, leak) for _ in range(1500))


def test_a_child_that_is_closed_as_it_starts_leaves_nothing():
    before = set(psutil.Process().children(recursive=True))
    Child("server", os.environ).close()
    wait_until(lambda: set(psutil.Process().children(recursive=True)) <= before)


def test_a_parent_without_standard_streams_can_end_its_child(tmp_path):
    source = """
import os, sys
from evalkit.support.launcher import Child
from evalkit.support.progress import Progress
os.closerange(0, 3)
sys.stdin = sys.stdout = sys.stderr = None
Progress("Reading", True).advance(1)
child = Child("server", os.environ)
child.send("6 * 7")
answer = child.receive(120)
child.close()
os._exit(answer)
"""
    with script(tmp_path, source) as parent:
        try:
            assert parent.wait(120) == 42
        finally:
            parent.kill()


def test_no_process_outlives_a_parent_that_is_killed(tmp_path):
    source = f"""if True:
        import os
        from evalkit.support.launcher import Child
        from evalkit.support.processes import ProcessPool
        pool, child = ProcessPool(1), Child("server", os.environ)
        child.send("os.getpid(), sleeper(False).pid, sleeper(True).pid")
        family = [pool.submit(os.getpid).result(), *child.receive(120)]
        child.send("Faulty({tmp_path.as_posix()!r}).hang()")
        print(os.getpid(), *family, flush=True)
        child.receive(120)"""
    with script(tmp_path, source) as parent:
        pid, *family = map(int, parent.stdout.readline().split())
        wait_until((tmp_path / "loads").exists)
        assert len(alive(family)) == 4
        psutil.Process(pid).kill()
        wait_until(lambda: not alive(family))


def test_ctrl_c_reaches_the_parent_alone(tmp_path):
    source = """if True:
        import ctypes, os, signal, sys, time
        from evalkit.support.launcher import Child
        from evalkit.support.processes import ProcessPool
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if sys.platform == "win32":
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        pool, child = ProcessPool(1), Child("server", os.environ)
        child.send("1")
        child.receive(120), pool.submit(int).result()
        try:
            os.kill(0, signal.CTRL_C_EVENT if sys.platform == "win32" else signal.SIGINT)
            for _ in range(6000):
                time.sleep(0.01)
        except KeyboardInterrupt:
            child.send("2")
            print(child.receive(120), pool.submit(int, "3").result())
        child.close(), pool.close()"""
    # In a console or session of its own, which is all that the signal goes to.
    flags = subprocess.CREATE_NO_WINDOW if WINDOWS else 0
    with script(tmp_path, source, start_new_session=True, creationflags=flags) as parent:
        assert parent.communicate() == ("2 3\n", "")


def test_a_pool_gives_results_and_errors_and_drops_work_when_closed():
    with closing(ProcessPool(1)) as pool:
        with pytest.raises(ZeroDivisionError):
            pool.submit(lambda number: 1 / number, 0).result()
        with pytest.raises(EvalkitError, match="was killed"):
            pool.submit(os._exit, 1).result()
        pid = pool.submit(os.getpid).result()
        assert pid != os.getpid()
        wait_until(pool.submit(time.sleep, 600).running)
    assert not alive([pid])


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (0xC0000005, "Access violation (0xC0000005)"),
        (0xC0000135, "A DLL is missing (0xC0000135)"),
        (0xC0000096, "Crashed (0xC0000096)"),
        (0xFFFFFFFE, "exit status -2"),
        (139, "exit status 139"),
    ],
)
def test_exit_statuses_are_put_in_words(status, said):
    assert describe_exit(status, b"last words") == f"{said}: last words"
    assert not tells_of_a_kill(said)
