"""Restoring a backup into an empty site, so that a crash at any point leaves the whole site or none.

A marker in the key folder comes first, then the keys, then all tables in one transaction. While the marker is there
and the database is empty, no site starts, and the keys beside it are known to be an unfinished restore's own.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection

from blindpanel.errors import BadInput, WrongState
from blindpanel.models import Study, User
from blindpanel.ops import dump, home
from blindpanel.ops.keyfolder import RESTORING, SITE_SECRET, write_private
from deidentify.keys.datakey import key_file
from deidentify.storage.backups import DATA_FORMAT, KEYS_FORMAT, VERSION, Document, key_digest


def restore(data_path: Path, keys_path: Path) -> Document:
    """Return the backup's manifest. The caller then sets the site up, which migrates it and deletes the marker."""
    with home.explained(), _opened(data_path) as archive:
        manifest = _versioned(archive.read("manifest.json"), DATA_FORMAT, data_path)
        keys = _matching_keys(manifest, keys_path)
        migrations = [(app, name) for app, name in manifest["migrations"]]
        if not dump.known(migrations):
            raise BadInput("A newer version of Blind Panel made this backup. Install that version.")
        with home.sole_access():
            if _is_loaded(manifest):
                return manifest
            _require_empty()
            _begin(manifest)
            # This reads the whole file, which can take minutes. So it comes after the marker.
            if archive.testzip():
                raise zipfile.BadZipFile
            _store_keys(keys)
            with dump.creating_tables(migrations):
                for name, table in dump.tables(migrations).items():
                    with archive.open(f"{name}.jsonl") as member:
                        # By itself, a member looks for the end of a line 512 bytes at a time.
                        dump.write_rows(table, io.BufferedReader(member, 2**20))  # type: ignore[type-var]
    return manifest


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if "manifest.json" not in archive.namelist():
                raise zipfile.BadZipFile
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise BadInput(f"{path} is not the data file of a backup, or is damaged. Nothing was restored.") from None


def _versioned(text: bytes, expected_format: str, path: Path) -> Document:
    try:
        document = json.loads(text)
    except ValueError:
        document = None
    if not isinstance(document, dict) or document.get("format") != expected_format:
        kind = "keys" if expected_format == KEYS_FORMAT else "data"
        raise BadInput(f"{path} is not the {kind} file of a backup, or is damaged.")
    if document.get("version") != VERSION:
        raise BadInput(
            f"{path} is in another version of the backup format than {VERSION}. Install a newer Blind Panel."
        )
    return document


def _matching_keys(manifest: Document, path: Path) -> Document:
    """The keys that this backup needs, and no others."""
    keys = _versioned(path.read_bytes(), KEYS_FORMAT, path)
    advice = f"Use the keys file that was made with it, at {manifest['made_at']}. Nothing was restored."
    if home.secret_digest(keys["site_secret"]) != manifest["site_secret_digest"]:
        raise BadInput(f"These keys belong to another site, or another site secret, than this backup. {advice}")
    for study, expected in manifest["key_digests"].items():
        if study not in keys["studies"] or key_digest(keys["studies"][study]) != expected:
            raise BadInput(f"These keys do not open study {study} in this backup. {advice}")
    return keys | {"studies": {study: keys["studies"][study] for study in manifest["key_digests"]}}


def _marker() -> Path:
    return settings.KEY_FOLDER / RESTORING


def _is_loaded(manifest: Document) -> bool:
    """Whether an earlier try at this backup was cut short only after its commit."""
    begun = _marker().exists() and _marker().read_text() == manifest["made_at"]
    return begun and home.recorded_digest() == manifest["site_secret_digest"]


def _require_empty() -> None:
    has_users = User._meta.db_table in connection.introspection.table_names() and User.objects.exists()
    if has_users or home.recorded_digest():
        raise WrongState("This database already holds a site. Restore into an empty folder or database.")
    if home.key_files() and not _marker().exists():
        raise WrongState(f"The key folder {settings.KEY_FOLDER} already holds keys. Restore into an empty one.")


def _begin(manifest: Document) -> None:
    """Also deletes what an earlier try has left, which may have been another backup's keys."""
    home.secure_key_folder()
    write_private(_marker(), manifest["made_at"].encode())
    for file in home.key_files():
        file.unlink()
    for name in (RESTORING, SITE_SECRET, "study-*.json"):
        for draft in settings.KEY_FOLDER.glob(f".{name}.*"):
            draft.unlink()


def _store_keys(keys: Document) -> None:
    write_private(settings.KEY_FOLDER / SITE_SECRET, keys["site_secret"].encode())
    for study, entry in keys["studies"].items():
        write_private(key_file(Study(pk=study)), json.dumps(entry).encode())
