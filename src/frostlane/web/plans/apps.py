from django.apps import AppConfig


class PlansConfig(AppConfig):
    name = "frostlane.web.plans"
