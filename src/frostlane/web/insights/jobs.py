"""This app's share of the worker's jobs."""

from frostlane.web.dispatch.worker import job
from frostlane.web.insights import evaluation, totals

job(every=5)(totals.refresh)
job(every=10)(evaluation.refresh)
