"""Forks, signals and deaths."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
from support import (
    RECIPE,
    descriptors,
    engine_pid,
    eventually,
    freeze,
    frozen,
    pixels,
    running,
    script,
    shared_mappings,
)

import fixpix

fork = multiprocessing.get_context("fork")

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def loader(photos):
    with fixpix.Loader(RECIPE, photos, batch_size=2, shuffle=True, endless=True) as opened:
        yield opened


@pytest.fixture(scope="module")
def want(photos):
    return freeze(islice(fixpix.Loader(RECIPE, photos, batch_size=2, shuffle=True, endless=True), 400))


def in_fork(work):
    """Starts work in a forked child. Calling the result lets it begin, and returns what it returned."""
    ours, theirs = fork.Pipe()
    child = fork.Process(target=lambda: theirs.recv() and theirs.send(work()), daemon=True)
    child.start()
    theirs.close()

    def result():
        with ours:
            ours.send(True)
            value = ours.recv()
        child.join()
        assert child.exitcode == 0
        return value

    return result


def freeze_engine(client):
    pid = engine_pid(client)
    os.kill(pid, signal.SIGSTOP)
    os.waitid(os.P_PID, pid, os.WSTOPPED)
    return pid


def test_a_forked_child_goes_on_with_an_engine_of_its_own(loader, want):
    loop = iter(loader)
    next(loop)
    child = in_fork(lambda: (freeze(islice(loop, 5)), engine_pid(loader), loader.close()))
    assert freeze(islice(loop, 9)) == want[1:10]
    batches, pid, _ = child()
    assert batches == want[1:6]
    assert pid != engine_pid(loader) and not running(pid)
    assert freeze(islice(loop, 5)) == want[10:15]


def test_neither_side_of_a_fork_frees_the_others_batches(loader, want):
    kept = list(islice(loader, 8))
    in_fork(kept.clear)()
    assert freeze(islice(loader, 50)) == want[8:58]
    assert freeze(kept) == want[:8]
    child = in_fork(lambda: freeze(kept))
    kept.clear()
    assert freeze(islice(loader, 50)) == want[58:108]
    loader.close()
    assert child() == want[:8]


def test_each_side_of_a_fork_keeps_its_writes_to_itself(loader):
    image = next(iter(loader))["image"]
    for value in (1, 2):  # the second fork must keep what was written after the first
        image[0] = value

        def write():
            seen = image.copy()
            image[...] = -7
            return seen

        before, child = image.copy(), in_fork(write)
        image[1] = 10 + value
        assert (child() == before).all()
        assert (image[0] == value).all() and (image[1] == 10 + value).all()


def test_forked_workers_draw_afresh():
    pipeline = fixpix.Pipeline(RECIPE)

    def draws():
        return [int(pipeline(pixels(0))["seed"]) for _ in range(3)]

    first, children = draws(), [in_fork(draws), in_fork(draws)]
    assert len({*first, *children[0](), *children[1](), *draws()}) == 12


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1"])
def test_a_trainer_that_traps_a_signal_goes_on(photos, name):
    program = """
        import os, signal, sys, fixpix
        number = getattr(signal, sys.argv[2])
        signal.signal(number, lambda *_: print("trapped", flush=True))
        loader = fixpix.Loader("keras", sys.argv[1], batch_size=2, epochs=3)
        for step, batch in enumerate(loader):
            if step == 0:
                engine = loader._session._engine._process.pid
                os.killpg(0, number)
                if number != signal.SIGQUIT:  # which asks Go for its stacks
                    os.kill(engine, number)  # as a scheduler that signals each process would
        print(loader.state_dict()["batches"], engine, flush=True)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.killpg(0, signal.SIGTERM)
    """
    with script(program, photos, name, start_new_session=True) as python:
        trapped, batches, engine = python.stdout.read().split()
    assert (trapped, batches, python.returncode) == ("trapped", "33", -signal.SIGTERM)
    eventually(lambda: not running(engine))


def test_a_fork_while_another_thread_is_in_a_call(loader, want):
    pid = freeze_engine(loader)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(next, iter(loader))
        eventually(lambda: not loader._session._engine.idle)
        try:
            assert in_fork(lambda: freeze(islice(loader, 2)))() == want[:2]
        finally:
            os.kill(pid, signal.SIGCONT)
    assert frozen(waiting.result()) == want[0]


def test_spawned_workers(loader, want):
    pipeline = fixpix.Pipeline(RECIPE)
    next(iter(loader))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert frozen(pool.apply(next, [iter(loader)])) == want[1]
        assert frozen(pool.apply(pipeline, [pixels(0)], {"index": 4})) == frozen(pipeline(pixels(0), index=4))


def test_ctrl_c_while_waiting(loader, want):
    loop = iter(loader)
    first, pid = next(loop), freeze_engine(loader)
    main = threading.get_ident()

    def press():
        eventually(lambda: not loader._session._engine.idle)
        signal.pthread_kill(main, signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, press).start()
        next(loop)
    os.kill(pid, signal.SIGCONT)
    os.kill(pid, signal.SIGINT)  # as a terminal would
    assert loader.state_dict()["batches"] == 1
    assert freeze(islice(loop, 20)) == want[1:21]
    assert frozen(first) == want[0] and engine_pid(loader) == pid


def interrupted_at(nth, call):
    """Raises KeyboardInterrupt at the nth line that call runs in fixpix. Returns None if it did, or the result."""
    lines = count()

    def trace(frame, event, _):
        if frame.f_code.co_name in ("__del__", "give_back"):  # Python reports these exceptions, and goes on
            return None
        if event == "line" and "fixpix" in frame.f_globals.get("__name__", "") and next(lines) == nth:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        return call()
    except KeyboardInterrupt:
        return None
    finally:
        sys.settrace(None)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_at_every_line(loader, want):
    loop, pid = iter(loader), engine_pid(loader)
    pipeline = fixpix.Pipeline(RECIPE)
    row = frozen(pipeline(pixels(0), index=0))
    for nth in count():
        batch = interrupted_at(nth, lambda: next(loop))
        assert frozen(batch or next(loop)) == want[nth]
        result = interrupted_at(nth, lambda: pipeline(pixels(1)))
        assert frozen(pipeline(pixels(0), index=0)) == row
        if batch and result:
            break
    assert nth > 50 and engine_pid(loader) == pid
    eventually(lambda: shared_mappings(pid) < 20 and descriptors(pid) < 40)


def test_a_killed_engine_raises_and_is_replaced(loader, want):
    kept = next(iter(loader))
    pid = freeze_engine(loader)
    threading.Timer(0.05, os.kill, [pid, signal.SIGKILL]).start()
    with pytest.raises(fixpix.EngineError, match="ended by signal 9"):
        next(iter(loader))
    assert not os.path.exists(f"/proc/{pid}")
    assert freeze([kept, *islice(loader, 3)]) == want[:4]


def test_a_crash_is_reported_with_its_words(loader):
    pid = engine_pid(loader)
    os.kill(pid, signal.SIGQUIT)
    eventually(lambda: not running(pid))
    with pytest.raises(fixpix.EngineError, match="exited with status 2:\nSIGQUIT"):
        next(iter(loader))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot start the engine.*No such file"),
        ('exec "$REAL" "$@" --protocol=0', f"speaks protocol {fixpix._engine.PROTOCOL}, and its client 0"),
        ("exec 0<&-; (while [ -e $0 ]; do sleep 0.05; done) & echo oops >&2; exit 3", "status 3:\noops"),
    ],
    ids=["missing", "another release", "its socket outlives it"],
)
def test_an_engine_that_does_not_start(photos, tmp_path, monkeypatch, text, message):
    fake = tmp_path / "engine"
    if text:
        fake.write_text(f"#!/bin/sh\n{text}\n")
        fake.chmod(0o755)
    monkeypatch.setenv("REAL", fixpix._engine.executable())
    monkeypatch.setenv("FIXPIX_ENGINE", str(fake))
    with pytest.raises(fixpix.EngineError, match=message):
        fixpix.Loader(RECIPE, photos)
    fake.unlink(missing_ok=True)


@pytest.mark.parametrize("forks", ["", "os.fork()", "ctypes.PyDLL(None).fork()"])
def test_killing_python_leaves_no_process_or_file(photos, tmp_path, forks):
    program = f"""
        import ctypes, os, sys, fixpix
        loader = fixpix.Loader("imagenet-train", sys.argv[1], batch_size=2, endless=True)
        batch = next(iter(loader))
        if {forks or 1}:
            print(loader._session._engine._process.pid, flush=True)
        sys.stdin.read()
    """
    places = dict.fromkeys(["TMPDIR", "HOME", "XDG_CACHE_HOME"], str(tmp_path))
    with script(program, photos, cwd=tmp_path, env={**os.environ, **places}) as python:
        pid = int(python.stdout.readline())
        assert running(pid)
        python.kill()
        eventually(lambda: not running(pid))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("closed", [[0], [0, 1, 2]])
def test_a_daemon_without_standard_streams(photos, want, closed):
    def work():
        for stream in closed:
            os.close(stream)
        return freeze(islice(fixpix.Loader(RECIPE, photos, batch_size=2, shuffle=True, endless=True), 9))

    assert in_fork(work)() == want[:9]


def test_the_engine_outlives_the_thread_that_started_it(photos, want):
    with ThreadPoolExecutor(1) as pool:
        loader = pool.submit(fixpix.Loader, RECIPE, photos, batch_size=2, shuffle=True, endless=True).result()
    threading.Event().wait(0.25)
    assert freeze(islice(loader, 3)) == want[:3]


def test_closing_and_collection_leave_nothing(photos, no_garbage):
    before = descriptors(), shared_mappings()
    with fixpix.Loader(RECIPE, photos) as closed:
        kept, pids = next(iter(closed)), [engine_pid(closed)]
    dropped = [fixpix.Loader(RECIPE, photos, batch_size=2), fixpix.Pipeline(RECIPE)]
    next(iter(dropped[0])), dropped[1](pixels(0))
    pids += map(engine_pid, dropped)
    del dropped
    assert not any(os.path.exists(f"/proc/{pid}") for pid in pids)
    assert kept["valid"].any() and closed.state_dict()["batches"] == 1
    del kept
    assert (descriptors(), shared_mappings()) == before
    with pytest.raises(fixpix.Error, match="closed"):
        next(iter(closed))
    assert len(list(pickle.loads(pickle.dumps(closed)))) == 1


def test_closing_wakes_a_waiting_thread(loader):
    freeze_engine(loader)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(next, iter(loader))
        eventually(lambda: not loader._session._engine.idle)
        loader.close()
    with pytest.raises(fixpix.Error, match="closed"):
        waiting.result()


def test_python_exits_quietly_with_a_loader_that_outlives_the_modules(photos):
    program = """
        import codecs, os, sys, fixpix
        os.dup2(1, 2)
        sys.kept = os, codecs  # so that Python empties them: os first, as it came later
        codecs.kept = fixpix.Loader("keras", sys.argv[1])
    """
    with script(program, photos) as python:
        assert (python.stdout.read(), python.wait()) == ("", 0)


def test_python_exits_quietly_with_everything_open(photos):
    program = """
        import os, sys, warnings, fixpix
        warnings.simplefilter("error")
        os.dup2(1, 2)
        loader, pipeline = fixpix.Loader("keras", sys.argv[1], batch_size=2), fixpix.Pipeline("keras")
        sys.kept = next(iter(loader)), loader
        print("done")
    """
    with script(program, photos) as python:
        assert (python.stdout.read(), python.wait()) == ("done\n", 0)


def test_an_engines_parts_may_be_collected_before_it():
    loader = fixpix.Loader(RECIPE, [pixels(0)])
    (batch,) = loader
    engine = loader._session._engine
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for part in (engine._stderr, engine.lender._end, engine.lender.engine_end, engine._process):
            part.__del__()
        del batch
        engine.__del__()
    assert not caught and not engine.alive()
