from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "frostlane.web.demo"
