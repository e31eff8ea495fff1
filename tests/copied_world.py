"""The usual World and its usual rounds, each made once in a process and then copied, which is far quicker."""

import copy

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction

from blindpanel import sql
from blindpanel.models import AuditEntry, User
from panel.core.protocol import Method
from panel.models import State
from tests.world import World

_APPS = {"blindpanel", "accounts", "deidentify", "panel"}
_snapshots = {}


class _Snapshot:
    def __init__(self, made):
        self.made = copy.deepcopy(made)
        self.keys = {file.name: file.read_bytes() for file in settings.KEY_FOLDER.iterdir()}
        self.models = [model for model in apps.get_models() if model._meta.app_label in _APPS]
        tables = [model._meta.db_table for model in self.models]
        self.rows = {table: sql.rows(f"SELECT * FROM {table}") for table in tables}

    def restore(self):
        for name, content in self.keys.items():
            (settings.KEY_FOLDER / name).touch(mode=0o600)
            (settings.KEY_FOLDER / name).write_bytes(content)
        with transaction.atomic(), connection.cursor() as cursor:
            for table, rows in self.rows.items():
                cursor.execute(f"DELETE FROM {table}")
                if rows:
                    cursor.executemany(f"INSERT INTO {table} VALUES ({sql.placeholders(len(rows[0]))})", rows)
            for statement in connection.ops.sequence_reset_sql(no_style(), self.models):
                cursor.execute(statement)
        return copy.deepcopy(self.made)


def _made_once(name, make):
    if name in _snapshots:
        return _snapshots[name].restore()
    made = make()
    _snapshots[name] = _Snapshot(made)
    return made


class UsualWorld(World):
    def __init__(self):
        super().__init__()
        self.first_entries = AuditEntry.objects.count()

    def usual_round(self, state=State.OPEN, method=Method.LIST):
        """`round`, but a copy if it is the study's first audited step. A copy runs no action and replaces every row."""
        if AuditEntry.objects.count() != self.first_entries:
            return self.round(state, method)
        world, round = _made_once((state, method), lambda: (self, self.round(state, method)))
        vars(self).update(vars(world))
        return round


def usual_world():
    return World() if User.objects.exists() else _made_once("world", UsualWorld)
