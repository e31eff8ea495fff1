from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from blindpanel.accounts.actions import first_account_token, has_accounts
from blindpanel.accounts.links import link_address
from blindpanel.errors import BadInput
from blindpanel.ops import keys_apart, server
from blindpanel.ops.command import ProductCommand
from panel import startup


class Command(ProductCommand):
    help = "Set up or migrate the data folder, and serve the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the IP address to listen on (default: 127.0.0.1)")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        if not 0 <= port < 2**16:
            raise BadInput("--port takes a number up to 65535.")
        server.check_address(host)
        keys_apart.check_before_set_up()
        startup.prepare()
        keys_apart.check_after_set_up()
        startup.serve(host, port, on_ready=self.point_to_first_account)

    def point_to_first_account(self) -> None:
        if not has_accounts():
            link = settings.SITE_URL + link_address("first-account", first_account_token())
            self.stdout.write(f"Make the first account at this one-time link:\n{link}")
