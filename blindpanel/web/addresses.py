"""Where a request comes from."""

import ipaddress
from contextlib import suppress

from django.http import HttpRequest


def address_of(request: HttpRequest) -> str:
    address = request.META.get("REMOTE_ADDR", "")
    if ":" in address:
        with suppress(ValueError):
            parsed = ipaddress.IPv6Address(address)
            # One machine can choose among all the addresses of its network.
            address = parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False)
    return f"address {address}"
