from django.apps import AppConfig


class DispatchConfig(AppConfig):
    name = "frostlane.web.dispatch"
