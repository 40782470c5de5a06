from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "frostlane.web.accounts"
