"""A pytest plugin for CI, where everything is installed: a test that is skipped has checked nothing, so it fails."""

import pytest


def _fail_if_skipped(report):
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"A skip counts as a failure: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
