from typing import Any

from blindpanel.ops.command import ProductCommand
from blindpanel.ops.rotation import rotate_site_secret


class Command(ProductCommand):
    help = (
        "Replace the site secret. Everyone is signed out. Passwords, second factors, API tokens, invitations and "
        "studies stay as they are. Stop the server first: one that is running answers nobody until it is restarted."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        rotate_site_secret()
        self.stdout.write("The site has a new secret, and everyone is signed out. Restart every `serve` process.")
        self.stdout.write("Then make a new backup. An earlier one restores with its own keys file and the old secret.")
