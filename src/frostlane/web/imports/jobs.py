from frostlane.web.dispatch.worker import job
from frostlane.web.imports import services


@job(every=3600)
def forget_old_uploads() -> None:
    services.forget_old_uploads()
