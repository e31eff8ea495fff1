"""Files in the key folder, which only their owner can read."""

import os
import stat
import tempfile
from pathlib import Path
from typing import BinaryIO

from django.conf import settings

SITE_SECRET = "site-secret"
# It is there from before a restore changes anything until the restored site has been set up, and names the backup.
RESTORING = "unfinished-restore"


def read_site_secret(folder: Path) -> str:
    """What signs sessions and seals second factors. Empty if it cannot be read.

    While the secret is being replaced, this has two lines: the old one and the new.
    """
    try:
        return (folder / SITE_SECRET).read_text("ascii").strip()
    except (OSError, UnicodeDecodeError):
        return ""


def secret_was_replaced() -> bool:
    """Whether the key folder holds another secret than the one that this process started with."""
    return read_site_secret(settings.KEY_FOLDER) not in ("", settings.SECRET_KEY)


def make_private(folder: Path) -> None:
    """Create the folder, or close it to other users. One that everyone shares, such as /tmp, keeps its mode."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX:
        folder.chmod(0o700)


def write_private(path: Path, data: bytes) -> None:
    """Replace the file whole or not at all, and return only once it would survive a power cut.

    A crash leaves a draft beside it. So this is for the key folder alone, where a start deletes such drafts.
    """
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            sync_file(file)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    sync_folder(path.parent)


def create_private(path: Path) -> BinaryIO:
    """A new file that only its owner can read."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def sync_file(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def sync_folder(path: Path) -> None:
    if os.name == "posix":
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
