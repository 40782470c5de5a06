import signal
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from frostlane.web.dispatch.worker import Worker, jobs


class Command(BaseCommand):
    help = "Run the background jobs: notifications, e-mail, retraining and tidying. `serve` starts one by itself."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--once", action="store_true", help="Run each job once and stop, while no worker runs.")

    def handle(self, *arguments: Any, once: bool, **options: Any) -> None:
        if once:
            for job in jobs():
                job.work()
            return
        worker = Worker()
        signal.signal(signal.SIGTERM, lambda *_: worker.stop())
        worker.run()
