"""The site's own settings, with one more address: an endpoint that does nothing."""

from frostlane.web.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.exchange.urls"
# One client stands in for all the users of a busy site.
RATE_LIMITS = False
