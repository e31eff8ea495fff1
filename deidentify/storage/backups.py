"""Backing up a live site as two files, its data and its keys. `restoring.py` reads them."""

import glob
import json
import secrets
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from django.utils import timezone

from blindpanel.digests import canonical, digest
from blindpanel.errors import BadInput, WrongState
from blindpanel.models import Study
from blindpanel.ops import dump, home
from blindpanel.ops.keyfolder import create_private, sync_file, sync_folder
from deidentify.keys.datakey import key_file
from deidentify.keys.startup_check import lacks_key

VERSION = 1
DATA_FORMAT, KEYS_FORMAT = "blindpanel-backup", "blindpanel-backup-keys"
# A rotation can begin or finish just as the snapshot is taken. Then a new snapshot is taken.
TRIES = 50

Document = dict[str, Any]


def back_up(data_path: Path, keys_path: Path) -> int:
    """Return the number of studies that are not shredded and hold data."""
    if data_path.resolve() == keys_path.resolve():
        raise BadInput("The data and the keys need two different files.")
    for path in (data_path, keys_path):
        if path.exists():
            raise BadInput(f"{path} already exists. Choose a new name.")
        if not path.parent.is_dir():
            raise BadInput(f"There is no folder {path.parent}.")
    with home.explained():
        home.require_site()
        for _ in range(TRIES - 1):
            with suppress(home.CannotStart):
                return _back_up_one_moment(data_path, keys_path)
        return _back_up_one_moment(data_path, keys_path)


def key_digest(entry: Document) -> str:
    return digest("site", "key-file", canonical(entry))


def _back_up_one_moment(data_path: Path, keys_path: Path) -> int:
    """A crash can leave a draft of the data, which holds no key. The keys are never written under another name."""
    for earlier in data_path.parent.glob(f"{glob.escape(data_path.name)}.????????.partial"):
        earlier.unlink()
    draft = data_path.with_name(f"{data_path.name}.{secrets.token_hex(4)}.partial")
    files_before = _key_files()
    with ExitStack() as undo:
        with create_private(draft) as file, dump.snapshot():
            undo.callback(draft.unlink, missing_ok=True)
            keys = _current_keys(files_before)
            _write_data(file, keys)
            sync_file(file)
        # Before the data gets its name, so that there is never a backup without its keys.
        with create_private(keys_path) as file:
            undo.callback(keys_path.unlink)
            file.write(json.dumps(keys, indent=2).encode())
            sync_file(file)
        sync_folder(keys_path.parent)
        draft.rename(data_path)
        undo.pop_all()
    sync_folder(data_path.parent)
    return len(keys["studies"])


def _key_files() -> dict[str, bytes]:
    found = {}
    for path in home.key_files():
        with suppress(FileNotFoundError):
            found[path.name] = path.read_bytes()
    return found


def _current_keys(files_before: dict[str, bytes]) -> Document:
    """The keys that open the snapshot, given the key folder as it was just before."""
    studies = list(Study.objects.filter(shredded_at=None).exclude(key_id="").only("key_id"))
    entries = {str(study.pk): _key_file_of(study, files_before) for study in studies}
    return {"format": KEYS_FORMAT, "version": VERSION, "site_secret": home.site_secret(), "studies": entries}


def _key_file_of(study: Study, files_before: dict[str, bytes]) -> Document:
    """All of it, since during a rotation there are rows under each of its keys."""
    path = key_file(study)
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        content = path.read_bytes()
        stored = json.loads(content)
        if content == files_before.get(path.name) and study.key_id in stored["keys"]:
            return stored
    raise lacks_key(study.pk)


def _write_data(file: BinaryIO, keys: Document) -> None:
    migrations = dump.applied_migrations()
    if not dump.known(migrations):
        raise WrongState("A newer version of Blind Panel has changed this database. Back it up with that version.")
    manifest = {
        "format": DATA_FORMAT,
        "version": VERSION,
        "made_at": f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}",
        "migrations": migrations,
        "site_secret_digest": home.secret_digest(keys["site_secret"]),
        "key_digests": {study: key_digest(entry) for study, entry in keys["studies"].items()},
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        for name, table in dump.tables(migrations).items():
            with archive.open(f"{name}.jsonl", "w", force_zip64=True) as member:
                member.writelines(dump.read_rows(table))
