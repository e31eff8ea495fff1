"""The usual World, built once in each process and then copied. Building it for every test took a fifth of the suite."""

import copy
import shutil

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction

from blindpanel.models import User
from tests.world import World

_APPS = {"blindpanel", "accounts", "deidentify", "panel"}
_first = None


class _Snapshot:
    def __init__(self, world, folder):
        self.world = copy.deepcopy(world)
        self.keys = shutil.copytree(settings.KEY_FOLDER, folder)
        models = [model for model in apps.get_models() if model._meta.app_label in _APPS]
        self.rows = {model: rows for model in models if (rows := list(model.objects.all()))}

    def restore(self):
        shutil.copytree(self.keys, settings.KEY_FOLDER, dirs_exist_ok=True)
        with transaction.atomic(), connection.cursor() as cursor:
            for model, rows in self.rows.items():
                model.objects.bulk_create(rows, ignore_conflicts=True)
            for statement in connection.ops.sequence_reset_sql(no_style(), list(self.rows)):
                cursor.execute(statement)
        return copy.deepcopy(self.world)


def usual_world(tmp_path_factory):
    global _first
    if User.objects.exists():
        return World()
    if _first:
        return _first.restore()
    world = World()
    _first = _Snapshot(world, tmp_path_factory.mktemp("world") / "keys")
    return world
