"""How long sheets take: `python -m benchmarks.intake [--rows N ...] [--steps read export site]`.

The sheets are synthetic. Cells are drawn at random in several spellings each, so that few of them repeat.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from frostlane.freight.places import Gazetteer
from frostlane.intake import CARGO, KINDS, read_sheet
from frostlane.intake.exports import FileFormat, export_listings, write_table

NOW = datetime.now(UTC)
FORMATS: tuple[FileFormat, ...] = ("csv", "xlsx")
GOODS = {"冻肉": "-18--25", "速冻水饺": "零下18度以下", "黄瓜": "10-12度", "香蕉": "14±1℃", "鲜奶": "2~6", "苹果": ""}


class Typist:
    """Makes one row of each kind of sheet."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.cities = [city.name for city in Gazetteer().cities()]

    def moment(self, days_ahead: int) -> datetime:
        return NOW + timedelta(days=days_ahead, minutes=15 * self.random.randrange(96))

    def day(self, moment: datetime) -> str:
        month, day = moment.month, moment.day
        return self.random.choice([f"{month}月{day}日", f"{moment.year}/{month}/{day}", f"{moment:%Y-%m-%d}"])

    def window(self, days_ahead: int) -> str:
        hour, minute = self.random.randint(5, 15), self.random.choice(["00", "30"])
        return f"{self.day(self.moment(days_ahead))} {hour}:{minute}-{hour + self.random.randint(1, 6)}:00"

    def cargo(self, number: int) -> dict[str, Any]:
        draw, goods = self.random, self.random.choice(list(GOODS))
        kg, ahead = draw.randrange(500, 30_000, 10), draw.randint(2, 30)
        due = self.moment(ahead + 3)
        return {
            "编号": f"C{number}",
            "装货地": draw.choice(self.cities),
            "卸货地": draw.choice(self.cities),
            "货物名称": goods,
            "重量": draw.choice([f"{kg / 1000}吨", f"{kg}kg", f"{kg * 2}斤"]),
            "体积(方)": draw.randint(5, 900) / 10,
            "托数": f"{draw.randint(1, 26)}板",
            "温度要求": GOODS[goods],
            "装货时间": self.window(ahead),
            "要求到达": f"{self.day(due)} {due:%H:%M}",
            "运费": draw.choice([draw.randint(800, 20_000), f"{draw.randint(200, 900)}/吨", "面议"]),
            "备注": draw.choice(["", "", f"{number}号门装货"]),
        }

    def trucks(self, number: int) -> dict[str, Any]:
        draw = self.random
        return {
            "车牌": f"豫A{number:06}",
            "发车地": draw.choice(self.cities),
            "期望流向": draw.choice(self.cities),
            "车长": draw.choice(["4米2", "6.8", "9米6", "13.7米"]),
            "核载": draw.choice(["", f"{draw.randint(10, 300) / 10}吨"]),
            "温区": draw.choice(["-25~15", "冷冻", "0-10度"]),
            "空车时间": self.window(draw.randint(2, 30)),
            "每公里运价": draw.randint(250, 900) / 100,
        }

    def stores(self, number: int) -> dict[str, Any]:
        draw = self.random
        return {
            "编号": f"S{number}",
            "所在地": draw.choice(self.cities),
            "库温": draw.choice(["-25~-18", "冷藏", "0-4度"]),
            "托位": draw.randint(10, 5000),
            "可用开始": self.day(self.moment(draw.randint(0, 30))),
            "可用截止": self.day(self.moment(draw.randint(40, 170))),
            "元/托/天": draw.randint(150, 600) / 100,
        }

    def history(self, number: int) -> dict[str, Any]:
        draw = self.random
        return {
            "成交时间": f"{NOW - timedelta(seconds=draw.randrange(10**8)):%Y-%m-%d %H:%M:%S}",
            "货主": f"货主{draw.randrange(2000)}",
            "承运商": f"车队{draw.randrange(5000)}",
            "装货地": draw.choice(self.cities),
            "卸货地": draw.choice(self.cities),
            "评分": draw.choice(["", 3, 4, 5]),
            "是否准时": draw.choice("是是否"),
        }


def sheet(kind: str, rows: int, format: FileFormat) -> bytes:
    typed = list(map(getattr(Typist(), kind), range(rows)))
    return write_table(list(typed[0]), (list(row.values()) for row in typed), format)


def timed[T](label: str, rows: int, work: Callable[..., T], *arguments: Any) -> T:
    start = time.perf_counter()
    result = work(*arguments)
    seconds = time.perf_counter() - start
    print(f"{label:<34}{rows:>9,} rows{seconds:>8.2f} s{seconds / rows * 1e6:>7.0f} µs a row", flush=True)
    return result


def checked(content: bytes, kind: str, rows: int) -> list[Any]:
    values = read_sheet(content, KINDS[kind], now=NOW).require()
    assert len(values) == rows
    return values


def read(rows: int) -> None:
    cases: Iterator[tuple[str, FileFormat]] = ((kind, "csv") for kind in ("cargo", "trucks", "stores", "history"))
    for kind, format in (*cases, ("cargo", "xlsx")):
        timed(f"read and check {kind}, {format}", rows, checked, sheet(kind, rows, format), kind, rows)


def export(rows: int) -> None:
    cargo = checked(sheet("cargo", rows, "csv"), "cargo", rows)
    for format in FORMATS:
        timed(f"write cargo, {format}", rows, export_listings, cargo, CARGO, format)


def site(rows: int) -> None:
    """The whole way into a site's database and out again, as the pages, the API and the commands take it."""
    from frostlane.web.accounts.models import Company, User
    from frostlane.web.imports import exporting, services
    from frostlane.web.imports.models import Upload

    company = Company.objects.create(name=f"Shipper {Company.objects.count()}", ships=True, verified=True)
    user = User.objects.create(username=company.name, company=company)
    content = sheet("cargo", rows, "csv")

    def preview() -> Upload:
        return services.review(services.receive(user, "cargo", company, "cargo.csv", content)).upload

    def save(upload: Upload) -> int:
        return services.review(upload).save(skip_bad=False)

    upload = timed("upload and preview cargo", rows, preview)
    timed("another page of the preview", rows, services.review, upload)
    assert timed("save it", rows, save, upload) == rows
    timed("export cargo from a site, xlsx", rows, exporting.export, user, "cargo", "xlsx")


def main() -> None:
    steps = {step.__name__: step for step in (read, export, site)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--steps", nargs="+", choices=steps, default=list(steps))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if "site" in options.steps:
            from frostlane.web import environment, launch

            if environment.variable("DATABASE_URL"):
                parser.error("unset FROSTLANE_DATABASE_URL: made-up cargo must not reach a real site")
            launch.configure(Path(folder))
            launch.migrate()
        checked(sheet("cargo", 100, "xlsx"), "cargo", 100)  # Loads the gazetteer and the parsers.
        for name in options.steps:
            for rows in options.rows:
                steps[name](rows)


if __name__ == "__main__":
    main()
