from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from blindpanel.errors import BadInput
from blindpanel.ops.command import ProductCommand
from evaluation.rehearsal.demo import SIZE, build_demo, find_demo, link_token
from evaluation.rehearsal.site import prepare_site
from panel import startup


class Command(ProductCommand):
    help = "Serves an invented organisation on this machine only, with one link to every role."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free one")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        if not 0 <= port < 2**16:
            raise BadInput("--port takes a number up to 65535.")
        prepare_site()
        if find_demo() is None:
            self.stdout.write(f"Inventing {SIZE:,} people and running six rounds. Only the first start does this.")
            self.stdout.flush()
            build_demo()
        startup.serve("127.0.0.1", port, on_ready=self.point_to_link)

    def point_to_link(self) -> None:
        link = settings.SITE_URL + reverse("demo", args=[link_token()])
        self.stdout.write(f"\nEveryone in the demo is invented. Open this link, and choose a role:\n\n  {link}\n")
        self.stdout.write(f"\nThe demo's data folder: {settings.HOME}")
