"""Settings that come from the environment and can be wrong. Each refusal names its variable."""

import importlib.util
import ipaddress
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
_ESCAPE = "In a password, write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25."

env = environ.Env()


def text(name: str, default: str = "") -> str:
    return env.ENVIRON.get(name, "").strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) == 0:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0.")
    return int(value)


def yes_or_no(name: str) -> bool:
    value = text(name, "no").lower()
    if value not in ("yes", "no"):
        raise ImproperlyConfigured(f"{name} must be yes or no.")
    return value == "yes"


def host_of(url: str) -> str:
    host = urlsplit(url).hostname or ""
    return f"[{host}]" if ":" in host else host


def is_safe_address(url: str) -> bool:
    """An https:// address, or an http:// one on this machine."""
    try:
        parts = urlsplit(url)
        safe = parts.scheme == "https" or (parts.scheme == "http" and host_of(url) in LOOPBACK)
        return bool(safe and parts.hostname and parts.port != 0)
    except ValueError:
        return False


def address(name: str, *, may_have_path: bool = False) -> str:
    url = text(name).rstrip("/")
    if url and not (is_safe_address(url) and (may_have_path or not urlsplit(url).path)):
        rest = "" if may_have_path else ", with nothing after the host and port"
        raise ImproperlyConfigured(f"{name} must be an https:// address{rest}.")
    return url


def proxy() -> str:
    try:
        return text("BLINDPANEL_PROXY") and str(ipaddress.ip_address(text("BLINDPANEL_PROXY")))
    except ValueError:
        raise ImproperlyConfigured("BLINDPANEL_PROXY must be one IP address, such as 127.0.0.1.") from None


def database(home: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if not url:
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY"
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "blindpanel.sqlite3", "OPTIONS": options}
    try:
        config = env.db_url_config(url) if url.startswith(("postgres://", "postgresql://")) else {}
    except ValueError:
        config = {}
    if not config.get("NAME"):
        raise ImproperlyConfigured(f"DATABASE_URL must look like postgresql://user:password@host/database. {_ESCAPE}")
    if not importlib.util.find_spec("psycopg"):
        raise ImproperlyConfigured('DATABASE_URL needs the PostgreSQL driver. In a checkout: pip install ".[postgres]"')
    # Values travel apart from their statement, so that PostgreSQL does not log them with an error.
    defaults = {"connect_timeout": 10, "options": "-c lock_timeout=60s", "server_side_binding": True}
    given = config.get("OPTIONS", {})
    if given.get("sslmode") == "verify-full" and not _libpq_has_authority():
        # By file where there is one: the OpenSSL inside psycopg's wheel does not know where this system keeps them.
        defaults["sslrootcert"] = ssl.get_default_verify_paths().cafile or "system"
    config["OPTIONS"] = defaults | given
    return config


def _libpq_has_authority() -> bool:
    """Whether PostgreSQL's own settings name a certificate authority. It trusts none by itself."""
    folder = Path(text("APPDATA"), "postgresql") if text("APPDATA") else Path("~/.postgresql")
    try:
        return bool(text("PGSSLROOTCERT")) or (folder / "root.crt").expanduser().exists()
    except (OSError, RuntimeError):
        # A service may have no home folder, or be kept out of it.
        return False


def mail() -> dict[str, Any]:
    """Django's EMAIL_ settings. Without EMAIL_URL nothing is sent anywhere."""
    url = text("EMAIL_URL")
    if not url:
        return {"EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend"}
    scheme = url.partition("://")[0]
    try:
        config = env.email_url_config(url) if scheme in MAIL_PORTS else {}
    except ValueError:
        config = {}
    if not config.get("EMAIL_HOST"):
        raise ImproperlyConfigured(f"EMAIL_URL must look like smtp+tls://user:password@host. {_ESCAPE}")
    if not f"{config['EMAIL_HOST_USER']}{config['EMAIL_HOST_PASSWORD']}".isascii():
        raise ImproperlyConfigured("The user and password in EMAIL_URL must be ASCII: no accents, no other scripts.")
    return {"EMAIL_PORT": MAIL_PORTS[scheme]} | {name: value for name, value in config.items() if value}


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, and this site's registration there."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    # The provider's names for a sign-in with two factors.
    acr_values: tuple[str, ...] = ()


def sso_provider() -> Provider | None:
    issuer = address("OIDC_ISSUER", may_have_path=True)
    if not issuer:
        return None
    if not (text("OIDC_CLIENT_ID") and text("OIDC_CLIENT_SECRET")):
        raise ImproperlyConfigured("OIDC_ISSUER also needs OIDC_CLIENT_ID and OIDC_CLIENT_SECRET.")
    if text("OIDC_ACR") and not yes_or_no("OIDC_SECOND_FACTOR"):
        raise ImproperlyConfigured("OIDC_ACR has no effect without OIDC_SECOND_FACTOR=yes.")
    return Provider(issuer, text("OIDC_CLIENT_ID"), text("OIDC_CLIENT_SECRET"), tuple(text("OIDC_ACR").split()))
