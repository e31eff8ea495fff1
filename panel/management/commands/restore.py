from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from blindpanel.ops.command import ProductCommand
from deidentify.storage.restoring import restore
from panel import startup


class Command(ProductCommand):
    help = "Restore a backup into an empty data folder or database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=Path, help="the backup's data file")
        parser.add_argument("--keys", type=Path, required=True, help="the keys file that was made with it")

    def handle(self, *args: Any, data: Path, keys: Path, **options: Any) -> None:
        manifest = restore(data, keys)
        startup.prepare()
        self.stdout.write(f"Restored the site as of {manifest['made_at']}. Its keys are in {settings.KEY_FOLDER}.")
        self.stdout.write(
            "Whatever was done after that is undone. If a study was shredded or its identities destroyed since, "
            "or an account was disabled or reset, do it again before you let people in."
        )
