"""The production server: waitress, set so that nothing it receives or sends reaches the disk."""

import ipaddress
import logging
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from blindpanel.accounts.models import Site
from blindpanel.ops.home import CannotStart
from blindpanel.ops.serving import application
from blindpanel.ops.serving.channels import Server
from blindpanel.ops.serving.routes import SMALL_BYTES
from blindpanel.ops.serving.worker import Worker

CHORE_SECONDS = 600
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

log = logging.getLogger(__name__)


def check_address(host: str) -> None:
    """Beyond loopback, the site must stand behind a reverse proxy that speaks HTTPS."""
    local = host == "localhost" or _ip(host).is_loopback
    if settings.DEMO and not local:
        raise CannotStart("The demo asks for no second factor, so it is served on loopback only.")
    if local and not settings.HTTPS and not settings.PROXY:
        return
    needed = {
        "BLINDPANEL_URL (the site's https:// address)": settings.HTTPS,
        "BLINDPANEL_PROXY (the IP address of the reverse proxy that handles HTTPS)": settings.PROXY,
    }
    if missing := [name for name, value in needed.items() if not value]:
        raise CannotStart(f"Serving beyond this machine needs HTTPS. Set {' and '.join(missing)}.")


def serve(host: str, port: int, *, on_ready: Callable[[], None], chores: Callable[[], None]) -> None:
    """Serve until stopped, and run `chores` every ten minutes.

    `on_ready` runs once the port is open and `settings.SITE_URL` is right. Port 0 takes any free one.
    """
    check_address(host)
    host = "127.0.0.1" if host == "localhost" else host
    worker = Worker(application.load())
    try:
        server = Server(worker, host=host, port=port, **_options())
    except OSError as error:
        example = ", or run make demo PORT=8123" if settings.DEMO else ""
        problem = f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port{example}."
        raise CannotStart(problem) from None
    if not settings.HTTPS:
        name = f"[{host}]" if ":" in host else host
        # A passkey needs a host name.
        linked = "localhost" if host == "127.0.0.1" else name
        settings.SITE_URL = settings.PUBLIC_URL or f"http://{linked}:{server.effective_port}"
        settings.ALLOWED_HOSTS.append(name)
    Site.objects.exclude(address=settings.SITE_URL).update(address=settings.SITE_URL)
    connection.close()
    decided = {name: getattr(settings, name) for name in ("SECRET_KEY", "SITE_URL", "ALLOWED_HOSTS")}
    load_again = partial(application.load, **decided)
    if not settings.DEMO and not worker.start(in_child=server.close_port, load_again=load_again):
        log.warning("heavy work shares the raters' process, so a very large file can slow their pages")
    try:
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: server.stop())
        # The demo prints its own link, and a second one would only mislead.
        where = "running" if settings.DEMO else f"at {settings.SITE_URL}{reverse('home')}"
        print(f"Blind Panel is {where} (Ctrl+C stops it)")
        on_ready()
        sys.stdout.flush()
        connection.close()
        threading.Thread(target=_keep_doing, args=[chores], daemon=True).start()
        server.run()
        _finish(server)
    finally:
        worker.stop()


def _finish(server: Server) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    server.close_port()
    if under_way := server.under_way():
        log.info("stopping after the requests under way (%d); Ctrl+C or SIGTERM again cuts them off", under_way)
    server.finish()
    log.info("stopped")


def _options() -> dict[str, Any]:
    options = {
        "ident": "",
        "max_request_header_size": SMALL_BYTES,
        # Past these sizes waitress would spool a request or a response to a temporary file.
        "inbuf_overflow": sys.maxsize,
        "outbuf_overflow": sys.maxsize,
        "recv_bytes": 2**20,
        # A browser keeps several connections open. Windows can watch 512.
        "connection_limit": 500,
    }
    if settings.PROXY:
        options |= {"trusted_proxy": settings.PROXY, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}
    return options


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        raise CannotStart("--host takes an IP address, such as 127.0.0.1.") from None


def _keep_doing(chores: Callable[[], None]) -> None:
    while True:
        time.sleep(CHORE_SECONDS)
        try:
            chores()
        except Exception:
            # Else the thread would end, and nothing that has expired would be deleted until a restart.
            log.exception("could not do the chores")
        finally:
            connection.close()
