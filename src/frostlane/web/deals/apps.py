from functools import partial

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_save
from django.utils.translation import gettext_lazy as _


class DealsConfig(AppConfig):
    name = "frostlane.web.deals"
    verbose_name = _("Deals")

    def ready(self) -> None:
        from frostlane.web.accounts.models import Company
        from frostlane.web.deals import imported, rivals
        from frostlane.web.listings.services import withdrawn

        def claim_history(instance: Company, raw: bool, **_signal: object) -> None:
            if instance.verified and not raw:
                transaction.on_commit(partial(imported.claim, instance))

        withdrawn.connect(rivals.close_for_changed)
        post_save.connect(claim_history, Company, weak=False)
