"""Writes a single file so that what was at its path stays whole until the new one is."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

_COMPRESSIONS = ("gz", "bz2", "xz", "zst")


def check_file_destination(path: str | os.PathLike[str]) -> Path:
    """Raise if no file can be written at `path`."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise IsADirectoryError(f"{target} is a folder; name a file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {target}: there is no folder {target.parent}")
    return target


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file to write, compressed if the suffix says so. It replaces `path` if the block ends without error."""
    target = check_file_destination(path)
    if target.exists() and not target.is_file():  # a pipe or device cannot be replaced
        with open(target, "wb") as stream:
            yield stream
        return
    target = target.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.{target.name[-100:]}")
    try:
        with open(draft, "xb") as file:
            if target.suffix[1:] in _COMPRESSIONS:
                from xopen import xopen

                with xopen(draft, "wb", threads=0) as compressed:
                    yield compressed
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, f"cannot write {target}: {error.strerror}; nothing was changed") from error
    finally:
        draft.unlink(missing_ok=True)
