"""The product's settings, on PostgreSQL when DATABASE_URL is set and otherwise on an SQLite file.

No second factor is asked for, so `client.force_login(user)` is enough. In a browser, fill in "E-mail address" and
"Password" at reverse("account_login") and press "Sign in". A test of the second factor sets
`settings.SECOND_FACTOR_REQUIRED = True`.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from blindpanel.settings import *  # noqa: F403
from blindpanel.settings import DATABASES

SECRET_KEY = "for tests only"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SECOND_FACTOR_REQUIRED = False
# Else each test client would first list every static file.
WHITENOISE_AUTOREFRESH = True

# A live server's threads need a real file, and each run and xdist worker a database of its own.
_database, _name = DATABASES["default"], f"blindpanel_test_{os.getpid()}"
if "sqlite" in _database["ENGINE"]:
    _database["NAME"] = _name = str(Path(tempfile.gettempdir()) / f"{_name}.sqlite3")
    _database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
    atexit.register(shutil.rmtree, f"{_name}-locks", ignore_errors=True)
else:
    # PostgreSQL drops no database to which a live server's thread is still connected.
    _database["CONN_MAX_AGE"] = 0
_database["TEST"] = {"NAME": _name}
