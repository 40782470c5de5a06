from django.apps import AppConfig


class InsightsConfig(AppConfig):
    name = "frostlane.web.insights"
