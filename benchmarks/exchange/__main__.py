"""python -m benchmarks.exchange board | seed | endpoint | pages

`board` needs no database. The others use the site in --data-dir, on FROSTLANE_DATABASE_URL if that is set.
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from frostlane.cli.output import Format, print_rows


def _set_up(data_dir: Path) -> None:
    from frostlane.web import launch

    launch.configure(data_dir)
    launch.migrate()


def _serve(data_dir: Path, port: int) -> None:
    """`frostlane serve`, with the empty endpoint added."""
    import django

    from frostlane.web import server

    os.environ.update(FROSTLANE_DATA_DIR=str(data_dir), DJANGO_SETTINGS_MODULE="benchmarks.exchange.settings")
    django.setup()
    server.serve("127.0.0.1", port)


def _endpoint(options: argparse.Namespace) -> list[dict[str, Any]]:
    from benchmarks.exchange import load
    from benchmarks.exchange.pages import USERS
    from frostlane.web.accounts.models import ApiToken, User

    names = {"shipper": USERS["cargo"], "carrier": USERS["trucks"], "dispatcher": "dispatcher"}
    tokens = {role: ApiToken.objects.issue(User.objects.get(username=name), "load") for role, name in names.items()}
    if options.port:
        return load.run(options.port, tokens, options.size, options.seconds)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "benchmarks.exchange", "serve", f"--data-dir={options.data_dir}", f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.stdout.readline()
            time.sleep(5)  # For the other processes to finish reading the board.
            return load.run(port, tokens, options.size, options.seconds)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["board", "seed", "endpoint", "pages", "serve"])
    parser.add_argument("--size", type=int, default=100_000, help="open trucks, and as many open cargo")
    parser.add_argument("--deals", type=int, default=1_000_000)
    parser.add_argument("--data-dir", type=Path, default=Path("build/exchange-benchmark"))
    parser.add_argument("--port", type=int, help="for `serve`, and for `endpoint` to use that server")
    parser.add_argument("--seconds", type=float, default=10, help="of trading, in each of five passes")
    options = parser.parse_args()
    if options.part == "serve":
        _serve(options.data_dir, options.port or 0)
    elif options.part == "board":
        from benchmarks.exchange import in_process

        print_rows(in_process.run(options.size, options.deals), Format.TABLE)
    else:
        _set_up(options.data_dir)
        from benchmarks.exchange import pages, seeding

        if options.part == "seed":
            seeding.seed(options.size, options.deals)
        else:
            print_rows(pages.run() if options.part == "pages" else _endpoint(options), Format.TABLE)


if __name__ == "__main__":
    main()
