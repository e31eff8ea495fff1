"""Settings, from the environment. Reading them creates nothing on disk."""

import secrets
from pathlib import Path

import platformdirs

from blindpanel.ops import environment
from blindpanel.ops.environment import text
from blindpanel.ops.keyfolder import read_site_secret

PACKAGE = Path(__file__).resolve().parent

HOME = Path(text("BLINDPANEL_HOME") or platformdirs.user_data_dir("blindpanel")).expanduser().resolve()
KEY_FOLDER = Path(text("BLINDPANEL_KEYS") or HOME / "keys").expanduser().resolve()
# Until `home.migrated` has made the site's own, one that nobody knows and nothing keeps.
SECRET_KEY = read_site_secret(KEY_FOLDER) or secrets.token_urlsafe(48)
# cli.py sets this for every command, so it is true for `demo` alone.
DEMO = text("BLINDPANEL_DEMO") == "True"

PUBLIC_URL = environment.address("BLINDPANEL_URL")
# What links begin with. Without a public address, `server.serve` puts its own here.
SITE_URL = PUBLIC_URL or "http://localhost:8000"
HTTPS = SITE_URL.startswith("https:")
PROXY = environment.proxy()
THREADS = environment.number("BLINDPANEL_THREADS", 4)
# Pages a minute, for each account and for each address that is signed out.
PAGE_RATE = environment.number("BLINDPANEL_PAGE_RATE", 3000)
# Refuse two things that honest users do and ASVS rules out: misnamed files, and new apps that know only SHA-1.
STRICT = environment.yes_or_no("BLINDPANEL_STRICT")
ALLOWED_HOSTS = [environment.host_of(SITE_URL), *environment.LOOPBACK]

# The check finds a connection that a restart of PostgreSQL has ended, before a request fails on it.
DATABASES = {"default": environment.database(HOME) | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "blindpanel",
    "blindpanel.accounts",
    "deidentify",
    "panel",
    "evaluation",
    "restapi",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    # The files of the API's browser.
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "blindpanel.ops.logs.RequestInLog",
    "blindpanel.web.headers.PrivateResponses",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "blindpanel.web.rates.PageRate",
    "blindpanel.ops.rotation.CurrentSecretOnly",
    "django.middleware.common.CommonMiddleware",
    "blindpanel.web.zones.ReadersZone",
    "blindpanel.web.repeats.ActOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "blindpanel.accounts.gate.Gate",
    "blindpanel.web.pages.ProblemMiddleware",
    "deidentify.views.unlocking.Unlocking",
]
ROOT_URLCONF = "blindpanel.urls"
AUTH_USER_MODEL = "blindpanel.User"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the templates inside this package; a checkout has them beside it.
        "DIRS": [next(folder for folder in (PACKAGE / "templates", PACKAGE.parent / "templates") if folder.is_dir())],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "blindpanel.web.navigation.navigation",
                "evaluation.pilot.stages.pilot_context",
                "evaluation.views.demo_roles.demo_context",
                "blindpanel.accounts.unsent_forms.unsent_form_context",
                "deidentify.views.unlocking.unlocked_context",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]
FORM_RENDERER = "blindpanel.web.forms.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# An upload never reaches the disk.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
FILE_UPLOAD_MAX_MEMORY_SIZE = 257 * 2**20
# A file may have 2,000 columns, and a form a few fields for each.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

# The API. Requests a minute, for each token.
API_RATE = environment.number("BLINDPANEL_API_RATE", 3000)
REST_FRAMEWORK = {
    "DEFAULT_SCHEMA_CLASS": "restapi.schema.EndpointSchema",
    "URL_FORMAT_OVERRIDE": None,
    # Escaped, any text that an error repeats can be sent.
    "UNICODE_JSON": False,
}

# Signing in
LOGIN_URL = "account_login"
AUTHENTICATION_BACKENDS = ["blindpanel.accounts.sessions.Backend"]
PASSWORD_HASHERS = ["blindpanel.accounts.passwords.Hasher"]
ACCOUNT_ADAPTER = "blindpanel.accounts.adapters.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
# Used codes and challenges are kept in the database, for every process to see. A full cache would forget some.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "sign_in_attempts",
        "KEY_FUNCTION": "blindpanel.accounts.tries.hidden_key",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
SECOND_FACTOR_REQUIRED = not DEMO
MFA_ADAPTER = "blindpanel.accounts.adapters.SecondFactorAdapter"
# To read the spare codes that 0.1.0 stored.
MFA_RECOVERY_CODE_DIGITS = 12

SSO_PROVIDER = environment.sso_provider()
SSO_NAME = text("OIDC_NAME", "single sign-on") if SSO_PROVIDER else ""
# The operator's word that the provider's second factor may stand for the site's own.
SSO_SECOND_FACTOR = environment.yes_or_no("OIDC_SECOND_FACTOR")

# Sessions
SESSION_ENGINE = "blindpanel.accounts.sessions"
IDLE_SECONDS = 60 * environment.number("BLINDPANEL_IDLE_MINUTES", 30)
SESSION_COOKIE_AGE = 3600 * environment.number("BLINDPANEL_SESSION_HOURS", 12)
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
# Every cookie's name begins with this, so that neither plain HTTP nor a neighbouring host can set one.
COOKIE_PREFIX = "__Host-" if HTTPS else ""
# A browser shares cookies between ports, and the demo may run beside a real site.
_sign_in_prefix = COOKIE_PREFIX or ("demo-" if DEMO else "")
SESSION_COOKIE_NAME = f"{_sign_in_prefix}sessionid"
KEY_COOKIE_PREFIX = f"{_sign_in_prefix}key-"
CSRF_COOKIE_NAME = f"{COOKIE_PREFIX}csrftoken"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "blindpanel.web.faults.stale_form"
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
MESSAGE_STORAGE = "blindpanel.web.cookies.MessageStorage"

# Headers
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://") if HTTPS else None
# The API refuses plain HTTP. A program would follow a redirect, and go on sending its token in the clear.
SECURE_REDIRECT_EXEMPT = [r"^health/$", r"^api/(?!v1/docs/$)"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
WHITENOISE_ALLOW_ALL_ORIGINS = False
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "object-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "connect-src", "form-action")},
        "img-src": ["'self'", "data:"],
    }
}

# Mail
SENDS_MAIL = bool(text("EMAIL_URL"))
DEFAULT_FROM_EMAIL = text("EMAIL_FROM", f"blindpanel@{environment.host_of(SITE_URL)}")
EMAIL_TIMEOUT = 10
globals().update(environment.mail())

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"impersonal": {"()": "blindpanel.ops.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "impersonal"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "blindpanel": {"level": "INFO"},
        # It warns whenever one request waits for another.
        "waitress.queue": {"level": "ERROR"},
    },
}

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"
USE_TZ = True
FORMAT_MODULE_PATH = "blindpanel.formats"
