"""Django's settings. Operators set `FROSTLANE_*` variables (docs/deployment.md) and never edit this file."""

from pathlib import Path

from frostlane.web import environment

_WEB = Path(__file__).parent
_public = environment.public_url()
_smtp = environment.smtp_server()

DATA_DIR = environment.data_dir()
DEMO = environment.variable("DEMO") == "1"
DEBUG = False
SECRET_KEY = environment.secret_key()
DATABASES = {"default": environment.database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Links in e-mail start with this. They never come from a request's Host header, which the sender chooses.
SITE_URL = f"{_public.scheme}://{_public.netloc}" if _public else "http://127.0.0.1:8000"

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
    "django_filters",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frostlane.web.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "frostlane.web.middleware.SignInRequired",
    "frostlane.web.middleware.AnswerRefusals",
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

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]

EMAIL_ENABLED = bool(_smtp)
EMAIL_HOST, EMAIL_PORT = _smtp.get("host", ""), _smtp.get("port", 0)
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _smtp.get("user", ""), _smtp.get("password", "")
EMAIL_USE_SSL, EMAIL_USE_TLS = _smtp.get("scheme") == "smtps", _smtp.get("scheme") == "smtp+starttls"
EMAIL_TIMEOUT = 10
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if _smtp else 'dummy'}.EmailBackend"
DEFAULT_FROM_EMAIL = environment.variable("EMAIL_FROM", EMAIL_HOST_USER)

NINJA_PAGINATION_CLASS = "frostlane.web.paging.Paging"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"frostlane": {"level": "INFO"}, "django": {"level": "ERROR"}},
}
