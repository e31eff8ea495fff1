"""A whole site in processes of its own, on the same kind of database as the rest of the suite."""

import os
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).parents[2]
POSTGRES = os.environ.get("DATABASE_URL")
_SETTINGS = ("BLINDPANEL_", "DATABASE_URL", "OIDC_", "EMAIL_", "DJANGO_")
_PRELUDE = """
import hmac, django
from blindpanel.ops import memory
memory.collect_seldom()
django.setup()
from blindpanel import crypto
from panel import startup
crypto.stretch = lambda passphrase, salt: hmac.digest(salt, passphrase.encode(), "sha256")
startup.prepare()
"""


def _administer(statement):
    import psycopg

    with psycopg.connect(POSTGRES, autocommit=True) as connection:
        connection.execute(statement)


@contextmanager
def empty_site(folder, postgres=POSTGRES):
    site = Site(folder)
    name = f"blindpanel_site_{uuid.uuid4().hex}"
    if postgres:
        _administer(f"CREATE DATABASE {name}")
        site.env["DATABASE_URL"] = urlsplit(postgres)._replace(path=f"/{name}").geturl()
    try:
        yield site
    finally:
        for process in site.processes:
            process.kill()
            process.communicate()
        if postgres:
            _administer(f"DROP DATABASE {name} WITH (FORCE)")


class Site:
    def __init__(self, folder):
        self.home, self.keys, self.processes = folder, folder / "keys", []
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_SETTINGS)}
        self.env |= {"BLINDPANEL_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "blindpanel.settings"}

    def keep_keys_apart(self):
        """As a site on a network must. It moves no file."""
        self.keys = self.home.with_name(f"{self.home.name}-keys")
        self.env["BLINDPANEL_KEYS"] = str(self.keys)

    def python(self, *arguments, **env):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [sys.executable, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, cwd=ROOT, env=self.env | env, text=True, **pipes))
        return self.processes[-1]

    def start(self, *arguments, **env):
        return self.python("manage.py", *arguments, **env)

    def run(self, *arguments, **env):
        return output(self.start(*arguments, **env))

    def refusal(self, *arguments, **env):
        process = self.start(*arguments, **env)
        _, message = process.communicate(timeout=120)
        assert process.returncode != 0
        assert "Traceback" not in message
        return message

    def start_script(self, code):
        return self.python("-c", _PRELUDE + code)

    def script(self, code):
        return output(self.start_script(code))

    def serve(self, **env):
        """Return the process and its address."""
        process = self.start("serve", "--port", 0, **env)
        return process, address(process)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def output(process):
    printed, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return printed


def address(server):
    line = server.stdout.readline()
    assert line, server.stderr.read()
    return line.split()[4].rstrip("/")
