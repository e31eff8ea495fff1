"""The data folder: setting it up, bringing it up to date, and refusing it without its own keys."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from blindpanel.accounts import tries
from blindpanel.accounts.models import Site
from blindpanel.digests import digest
from blindpanel.errors import Problem
from blindpanel.ops.keyfolder import RESTORING, SITE_SECRET, make_private, read_site_secret, write_private
from blindpanel.web import repeats, stash

# The number of PostgreSQL's advisory lock. Any would do.
_START_LOCK = 0xB11D


class CannotStart(Problem):
    status = 503


@contextmanager
def migrated() -> Iterator[None]:
    """Create the site or migrate it. No other process sets it up until the caller's block has ended."""
    with sole_access():
        is_new = recorded_digest() is None
        settings.SECRET_KEY = _first_secret() if is_new else site_secret()
        secure_key_folder()
        keep_only(settings.SECRET_KEY)
        restoring = settings.KEY_FOLDER / RESTORING
        _migrate(back_up=not is_new and not restoring.exists())
        if is_new:
            Site.objects.create(secret_digest=secret_digest(settings.SECRET_KEY), keys_must_be_apart=True)
        yield
        restoring.unlink(missing_ok=True)


def sweep() -> None:
    stash.sweep()
    repeats.sweep()
    tries.sweep()
    call_command("clearsessions")


def has_site() -> bool:
    """It creates nothing."""
    no_file = connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()
    return not no_file and recorded_digest() is not None


def require_site() -> None:
    """For a command that works on an existing site, and must not create one."""
    if not has_site():
        _refuse_unfinished_restore()
        raise CannotStart("There is no site here. Set BLINDPANEL_HOME or DATABASE_URL as for `serve`.")
    settings.SECRET_KEY = site_secret()


def site_secret() -> str:
    """The secret of an existing site. A missing one is never replaced."""
    recorded = recorded_digest()
    stored = read_site_secret(settings.KEY_FOLDER).splitlines()
    if not stored:
        raise wrong_keys("is missing, cannot be read or has lost its site secret")
    for secret in stored:
        if secret_digest(secret) == recorded:
            return secret
    raise wrong_keys("belongs to another site, or to this one before or after its secret was replaced")


def keep_only(secret: str) -> None:
    """Delete any other site secret that a rotation or a crash has left. The caller has sole access."""
    for draft in settings.KEY_FOLDER.glob(f".{SITE_SECRET}.*"):
        draft.unlink()
    if read_site_secret(settings.KEY_FOLDER) != secret:
        write_private(settings.KEY_FOLDER / SITE_SECRET, secret.encode())


def wrong_keys(what: str) -> CannotStart:
    advice = "Set BLINDPANEL_KEYS to this site's key folder, or restore a backup."
    if keys_left_behind() and not key_files():
        advice = f"There are keys in {settings.HOME / 'keys'}. If they are this site's, move them to the key folder."
    return CannotStart(f"The key folder {settings.KEY_FOLDER} {what}. No new keys were made. {advice}")


def keys_left_behind() -> bool:
    """Whether the default key folder holds keys, though BLINDPANEL_KEYS names another."""
    default = (settings.HOME / "keys").resolve()
    return default != settings.KEY_FOLDER and bool(key_files(default))


def new_secret() -> str:
    return secrets.token_urlsafe(48)


def secret_digest(secret: str) -> str:
    return digest("site", "secret", secret.encode())


def recorded_digest() -> str | None:
    """None for a database that is not yet a site's."""
    if Site._meta.db_table not in connection.introspection.table_names():
        return None
    return Site.objects.values_list("secret_digest", flat=True).first()


def secure_key_folder() -> None:
    if settings.KEY_FOLDER.is_relative_to(settings.HOME):
        make_private(settings.HOME)
    make_private(settings.KEY_FOLDER)
    for file in key_files():
        if file.stat().st_mode & 0o077:
            file.chmod(0o600)


def key_files(folder: Path | None = None) -> list[Path]:
    folder = folder or settings.KEY_FOLDER
    return [*folder.glob(SITE_SECRET), *folder.glob("study-*.json")]


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failure of the disk or database into one message for the operator."""
    try:
        yield
    except OSError as error:
        raise CannotStart(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.") from None
    except (DatabaseError, sqlite3.Error) as error:
        where = f"in {settings.HOME}" if connection.vendor == "sqlite" else "at DATABASE_URL"
        # Further lines may quote a row.
        cause = str(error).partition("\n")[0]
        raise CannotStart(f"Cannot use the database {where}: {cause}") from None


@contextmanager
def sole_access() -> Iterator[None]:
    """Wait until no other process is setting this site up. Either lock ends with its process."""
    with explained():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET lock_timeout = 0")
                cursor.execute("SELECT pg_advisory_lock(%s)", [_START_LOCK])
            try:
                yield
            finally:
                connection.close()
        else:
            make_private(settings.HOME)
            lock_file = settings.HOME / "start.lock"
            with closing(sqlite3.connect(lock_file, timeout=3600, isolation_level=None)) as lock:
                lock.execute("BEGIN EXCLUSIVE")
                database = Path(connection.settings_dict["NAME"])
                if not database.exists():
                    database.touch(mode=0o600)
                yield


def _refuse_unfinished_restore() -> None:
    if (settings.KEY_FOLDER / RESTORING).exists():
        raise CannotStart(
            "A restore was begun here and did not finish, so there is no site yet. Run `blindpanel restore` again. "
            f"To start a new, empty site instead, delete everything in the key folder {settings.KEY_FOLDER}."
        )


def _first_secret() -> str:
    _refuse_unfinished_restore()
    if any(file.name != SITE_SECRET for file in key_files()):
        raise CannotStart(
            f"The key folder {settings.KEY_FOLDER} holds the keys of studies, but the database is empty. "
            "Set BLINDPANEL_HOME or DATABASE_URL to this site's database, or restore a backup."
        )
    # A first start that was cut short has left its secret.
    if not read_site_secret(settings.KEY_FOLDER):
        secure_key_folder()
        write_private(settings.KEY_FOLDER / SITE_SECRET, new_secret().encode())
    return read_site_secret(settings.KEY_FOLDER)


def _migrate(*, back_up: bool) -> None:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(app in loader.migrated_apps for app, _ in loader.applied_migrations.keys() - loader.disk_migrations.keys()):
        raise CannotStart("A newer version of Blind Panel has changed this database. Install that version.")
    call_command("createcachetable", verbosity=0)
    if executor.migration_plan(loader.graph.leaf_nodes()):
        # 0.1.0 left IP addresses there, which the copy would keep.
        cache.clear()
        if back_up and connection.vendor == "sqlite":
            _copy_database()
        call_command("migrate", verbosity=0)


def _copy_database() -> None:
    make_private(settings.HOME / "backups")
    path = settings.HOME / "backups" / f"before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
