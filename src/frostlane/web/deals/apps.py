from django.apps import AppConfig


class DealsConfig(AppConfig):
    name = "frostlane.web.deals"
