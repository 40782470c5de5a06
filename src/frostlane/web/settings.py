"""Django's settings. Operators set `FROSTLANE_*` variables (docs/deployment.md) and never edit this file."""

from datetime import timedelta
from pathlib import Path

import django_stubs_ext

from frostlane.web import environment

# Lets code write `ModelForm[Company]` and the like, as the type checker wants.
django_stubs_ext.monkeypatch()

_WEB = Path(__file__).parent
_public = environment.public_url()
_smtp = environment.smtp_server()

DATA_DIR = environment.data_dir()
DEMO = environment.switch("DEMO", False)
DEBUG = False
SECRET_KEY = environment.secret_key()
DATABASES = {"default": environment.database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Links in e-mail start with this. They never come from a request's Host header, which the sender chooses.
SITE_URL = f"{_public.scheme}://{_public.netloc}" if _public else environment.listening_at().geturl()

# Lowest layer first: an app imports only those before it.
FROSTLANE_APPS = ["accounts", "listings", "deals", "dispatch", "plans", "imports", "insights"] + ["demo"] * DEMO
INSTALLED_APPS = [
    *(f"frostlane.web.{app}" for app in reversed(FROSTLANE_APPS)),
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frostlane.web.middleware.SafeHeaders",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "frostlane.web.middleware.Guard",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "frostlane.web.middleware.SignInRequired",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "frostlane.web.urls"
FORM_RENDERER = "frostlane.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_WEB / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

# Static files are served from the installed packages, so there is no collecting step and nothing to write.
STATIC_URL = "/static/"
STATICFILES_DIRS = [_WEB / "static"]
WHITENOISE_USE_FINDERS = True

TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [
    _WEB.parent / package / "locale" for package in ("web", "freight", "matching", "planning", "intake", "tables")
]

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:login"
LOGIN_REDIRECT_URL = "dispatch:home"
PASSWORD_RESET_TIMEOUT = 24 * 3600

# Counted for a name and an address together, so that a stranger cannot lock someone else out.
AUTHENTICATION_BACKENDS = ["frostlane.web.accounts.backend.ThrottledBackend"]
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_USERNAME_CALLABLE = "frostlane.web.accounts.backend.attempted_name"
AXES_LOCKOUT_CALLABLE = "frostlane.web.failures.locked_out"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

ALLOWED_HOSTS = environment.allowed_hosts()
CSRF_TRUSTED_ORIGINS = [SITE_URL] if _public else []
CSRF_FAILURE_VIEW = "frostlane.web.failures.stale_form"
_tls = SITE_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _tls
SECURE_SSL_HOST = _public.netloc if _public else None
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _tls else 0
# This binds every site under the domain, for a long time, so it is the operator's to choose.
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = environment.switch("HSTS_PRELOAD", False)
TRUSTED_PROXIES = environment.variable("TRUSTED_PROXIES", "127.0.0.1,::1" if _public else "")

RATE_LIMITS = environment.switch("RATE_LIMITS", True)
DATA_UPLOAD_MAX_MEMORY_SIZE = 4 << 20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 10

EMAIL_ENABLED = bool(_smtp)
MAILERS = {"default": {"OPTIONS": {"host": "", "timeout": 10} | _smtp}}
DEFAULT_FROM_EMAIL = environment.sender(_smtp["username"]) if _smtp else "frostlane@localhost"

NINJA_PAGINATION_CLASS = "frostlane.web.paging.Paging"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"frostlane": {"level": "INFO"}, "django": {"level": "ERROR"}, "axes": {"level": "ERROR"}},
}
