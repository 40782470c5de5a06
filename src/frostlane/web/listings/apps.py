from django.apps import AppConfig


class ListingsConfig(AppConfig):
    name = "frostlane.web.listings"
