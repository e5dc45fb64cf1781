"""A process that is killed, or a disk that fills, leaves the previous model whole."""

import itertools
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import skipvec
from tests.reference.corpora import zipf_sentences

TEXT = ["a b c d e", "b c d e a"] * 20
SETTINGS = {"dim": 4, "min_count": 1, "n_jobs": 1, "random_state": 0}
OLD, NEW = (skipvec.WordVectors.random(list("abc"), 4, random_state=seed) for seed in (0, 1))

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def was_killed_at(step, action):
    """Runs `action` in a child that is killed just before its so-manieth call to change the disk."""
    child = os.fork()
    if not child:
        steps = itertools.count()

        def watch(frame, event, function):
            is_change = event == "c_call" and function.__name__ in ("write", "tofile", "fsync", "replace", "unlink")
            if is_change and not isinstance(function.__self__, str) and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.setprofile(watch)
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


@pytest.mark.parametrize("form", ["skipvec", "word2vec", "word2vec-binary", "glove", "fasttext"])
def test_killed_at_each_step_of_a_save(form, tmp_path):
    found = set()
    for step in itertools.count():
        OLD.save(tmp_path / "model", form)
        killed = was_killed_at(step, lambda: NEW.save(tmp_path / "model", form))
        found.add(skipvec.WordVectors.load(tmp_path / "model").matrix.tobytes())
        if not killed:
            break
    assert step > 2
    assert found == {OLD.matrix.tobytes(), NEW.matrix.tobytes()}


@pytest.mark.parametrize("kind", [skipvec.FastText, skipvec.GloVe, skipvec.Doc2Vec])
def test_killed_at_each_step_of_the_checkpoints(kind, tmp_path):
    whole = kind(epochs=2, **SETTINGS).fit(TEXT)
    for step in itertools.count():
        folder = tmp_path / str(step)
        killed = was_killed_at(step, lambda: kind(epochs=2, **SETTINGS).fit(TEXT, checkpoint=folder))  # noqa: B023
        if (folder / "skipvec.json").exists():
            model = skipvec.load(folder).set_params(n_jobs=1).resume(TEXT)
        else:
            model = kind(epochs=2, **SETTINGS).fit(TEXT, checkpoint=folder)
        assert model.loss_ == whole.loss_
        if not killed:
            break
    assert step > 20


@pytest.fixture
def long_text(write):
    return write("\n".join(map(" ".join, zipf_sentences(30_000, 40, 5000))))


@pytest.mark.skipif(sys.platform != "linux", reason="it watches the child's files in /proc")
def test_killed_while_spilling(long_text, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    skipvec.count_skipgrams(TEXT, n=2).save(tmp_path / "counts")
    call = "skipvec.count_skipgrams(sys.argv[1], n=3, k=4, memory='1MB', temp_dir=sys.argv[2])"
    code = f"import skipvec, sys\nfor _ in range(99): {call}"
    with subprocess.Popen([sys.executable, "-c", code, long_text, scratch]) as child:
        while child.poll() is None and not has_spilled(child.pid, scratch):
            time.sleep(0.005)
        child.kill()
    assert (child.returncode, os.listdir(scratch)) == (-signal.SIGKILL, [])
    assert skipvec.load(tmp_path / "counts")["b", "c"] == 40


def has_spilled(process, folder):
    try:
        files = list(os.scandir(f"/proc/{process}/fd"))
        return any(os.readlink(file).startswith(str(folder)) and file.stat().st_size > 8e6 for file in files)
    except OSError:  # a file was closed meanwhile
        return False


FULL_DISK = """
import os, sys, skipvec
text, small = sys.argv[1:]
old, big = (skipvec.WordVectors.random(map(str, range(size)), 100, random_state=0) for size in (2, 9999))
old.save(f"{small}/model"); old.save(f"{small}/file", "glove")
files = lambda: [sorted(names) for _, _, names in os.walk(small)]
before = files()
for action in [
    lambda: big.save(f"{small}/model"),
    lambda: big.save(f"{small}/new"),
    lambda: big.save(f"{small}/file", "glove"),
    lambda: skipvec.Word2Vec(epochs=1).fit(text, checkpoint=f"{small}/model"),
    lambda: skipvec.Word2Vec(temp_dir=small).fit(text),
    lambda: skipvec.GloVe(memory="1MB", temp_dir=small).fit(open(text).readlines()[:9000]),
    lambda: skipvec.count_skipgrams(open(text).readlines()[:9000], n=3, k=4, memory="1MB", temp_dir=small),
]:
    try:
        action()
    except OSError as error:
        print(small in str(error) and files() == before)
    assert all((skipvec.WordVectors.load(f"{small}/{name}").matrix == old.matrix).all() for name in ("model", "file"))
"""


def test_a_full_disk(long_text, tmp_path):
    (small := tmp_path / "small").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=256k none "$0" && exec "$@"', small]
    if sys.platform != "linux" or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted here")
    result = subprocess.run(
        [*mounted, sys.executable, "-c", FULL_DISK, long_text, small], capture_output=True, text=True
    )
    assert result.stdout.split() == ["True"] * 7, result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="it mounts the package read-only")
def test_a_read_only_installation_without_a_home(tmp_path):
    package = os.path.dirname(skipvec.__file__)
    mounted = ["unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', package]
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("folders cannot be mounted here")
    code = "import skipvec; print(skipvec.AverageEncoder(skipvec.WordVectors(['a'], [[3]])).transform(['a a'])[0, 0])"
    homeless = {name: value for name, value in os.environ.items() if name not in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR")}
    result = subprocess.run(
        [*mounted, sys.executable, "-c", code], env=homeless | {"HOME": package}, capture_output=True
    )
    assert np.float32(result.stdout) == 3, result.stderr
