from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ListingsConfig(AppConfig):
    name = "frostlane.web.listings"
    verbose_name = _("Listings and presets")

    def ready(self) -> None:
        from frostlane.web.listings import services  # noqa: F401  (connects its signal receiver)
