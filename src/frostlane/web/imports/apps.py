from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "frostlane.web.imports"
