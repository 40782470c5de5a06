"""Run Frostlane from this checkout, with nothing but Python 3.15 or later.

    python run.py demo       the exchange, with a sample market
    python run.py test       the tests; more arguments go to pytest
    python run.py --help     any other arguments go to the `frostlane` command

The first run makes `.venv` here and installs into it.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def needed_extras(testing: bool) -> list:
    database = os.environ.get("FROSTLANE_DATABASE_URL", "")
    return ["test"] * testing + [driver for driver in ("mysql", "postgres") if database.startswith(driver)]


def install(extras: list) -> None:
    """Install what is missing, and again whenever pyproject.toml changes or the checkout moves."""
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    record = VENV / "installed.txt"
    installed = set(record.read_text().split()) if record.exists() else set()
    if project not in installed or not PYTHON.exists():
        installed = set()
    elif installed.issuperset(extras):
        return
    print(f"Installing Frostlane into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not installed and subprocess.call([sys.executable, "-m", "venv", VENV], stdout=sys.stderr):
        sys.exit("Python could not make a virtual environment. On Debian or Ubuntu, install python3-venv.")
    package = f".[{','.join(extras)}]" if extras else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", package]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason that pip gives above. Run this again to retry.")
    record.write_text("\n".join(installed | {project, *extras}))


def main(arguments: list) -> None:
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit(f"Frostlane needs Python 3.15 or later, and this is {sys.version.split()[0]}.")
    if not arguments:
        sys.exit(__doc__)
    testing = arguments[0] == "test"
    install(needed_extras(testing))
    if testing:
        os.chdir(ROOT)
    command = [str(PYTHON), "-m", *(["pytest", *arguments[1:]] if testing else ["frostlane", *arguments])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows has no exec. Ctrl+C reaches the child too, so wait here while it stops.
    child = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(child.wait())


if __name__ == "__main__":
    main(sys.argv[1:])
