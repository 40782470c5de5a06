"""Backup and restore, on tables that really are emptied, dropped and filled."""

import json
import zipfile

import pytest
from django.apps import apps
from django.core.management import call_command

from frostlane.errors import InputError
from frostlane.web import backups, launch
from frostlane.web.accounts.models import ApiToken, Company, User
from scripts.databases import fresh_database
from tests.web.conftest import make_trader

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    models = [m for m in apps.get_models(include_auto_created=True) if m._meta.app_label not in ("sessions", "axes")]
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def rewritten(path, change):
    """A copy of a backup, after `change(manifest, files)`."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files["manifest.json"])
    change(manifest, files)
    with zipfile.ZipFile(path.with_name("changed.zip"), "w") as archive:
        for name, content in (files | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return path.with_name("changed.zip")


@pytest.fixture
def backup(tmp_path, shipper):
    ApiToken.objects.issue(shipper, "🧊 \u2028 line\nbreak \\ %s")
    backups.back_up(tmp_path / "site.zip")
    return tmp_path / "site.zip"


def test_a_restore_brings_back_every_value_and_new_rows_get_new_ids(backup):
    before = everything()
    call_command("flush", interactive=False)
    rows, _ = backups.restore(backup)
    assert rows == sum(map(len, before.values()))
    assert everything() == before
    assert make_trader("later").pk > before["accounts.User"][0]["id"]


def test_a_site_is_replaced_only_when_asked_and_is_saved_first(backup):
    make_trader("later")
    with pytest.raises(InputError, match="holds a site already"):
        backups.restore(backup)
    _, saved = backups.restore(backup, replace=True)
    assert not User.objects.named("later").exists()
    backups.restore(saved, replace=True)
    assert User.objects.named("later").exists()


def test_a_backup_never_overwrites_a_file(backup):
    with pytest.raises(InputError, match="exists already"):
        backups.back_up(backup)
    with pytest.raises(InputError, match="Cannot write"):
        backups.back_up(backup.parent / "no folder" / "site.zip")
    assert list(backup.parent.iterdir()) == [backup]


def test_a_backup_is_of_one_instant(tmp_path, shipper, monkeypatch, in_another_thread):
    write_table = backups._write_table

    def with_a_sign_up_after_the_companies(archive, label, table):
        written = write_table(archive, label, table)
        if label == "accounts.company":
            in_another_thread(lambda: make_trader("meanwhile"))
        return written

    monkeypatch.setattr(backups, "_write_table", with_a_sign_up_after_the_companies)
    monkeypatch.setattr(backups, "_tables", lambda tables=backups._tables: dict(sorted(tables().items())))
    backups.back_up(tmp_path / "site.zip")
    monkeypatch.undo()
    assert User.objects.count() == 2
    backups.restore(tmp_path / "site.zip", replace=True)
    assert (Company.objects.count(), User.objects.count()) == (1, 1)


def test_long_tables_are_written_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "_BATCH", 3)
    Company.objects.bulk_create(Company(name=f"c{number}") for number in range(10))
    before = everything()
    backups.back_up(tmp_path / "site.zip")
    backups.restore(tmp_path / "site.zip", replace=True)
    assert everything() == before


def without_companies(manifest, files):
    files["accounts.company.jsonl"], manifest["tables"]["accounts.company"]["rows"] = b"", 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, files: manifest.update(format=2), "later release"),
        (lambda manifest, files: manifest["migrations"].append(["accounts", "0999_future"]), "later release"),
        (lambda manifest, files: files.pop("accounts.user.jsonl"), "damaged"),
        (lambda manifest, files: files.update({"accounts.apitoken.jsonl": b""}), "lacks rows"),
        (lambda manifest, files: files.update({"accounts.user.jsonl": b"[1]\n"}), "damaged"),
        (without_companies, "database refused"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(backup, change, cause):
    make_trader("later")
    before = everything()
    with pytest.raises(InputError, match=cause):
        backups.restore(rewritten(backup, change), replace=True)
    assert everything() == before


def test_a_cut_or_foreign_file_is_refused(backup):
    whole = backup.read_bytes()
    for content in (b"", b"name,phone\n", whole[: len(whole) // 2], whole[:100] + bytes(40) + whole[140:]):
        backup.write_bytes(content)
        with pytest.raises(InputError, match="damaged, or is not a Frostlane backup"):
            backups.restore(backup, replace=True)


def test_a_backup_from_before_a_migration_is_migrated_forward(backup):
    def before_the_last_admin_migration(manifest, files):
        manifest["migrations"].remove(max(each for each in manifest["migrations"] if each[0] == "admin"))

    before = everything()
    backups.restore(rewritten(backup, before_the_last_admin_migration), replace=True)
    assert launch.is_current()
    assert everything() == before


@pytest.mark.live
@pytest.mark.once
def test_a_site_moves_from_sqlite_to_mysql_to_postgresql_and_back(new_site, own_servers, tmp_path):
    def tables_in(path):
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith(".jsonl")]
            return {
                name: sorted(map(json.loads, archive.read(name).splitlines()), key=lambda row: str(row[0]))
                for name in names
            }

    demo, last = new_site("demo").start(), tmp_path / "demo.zip"
    assert demo.run("backup", last).returncode == 0
    demo.close()
    original = tables_in(last)
    assert len(original["deals.deal.jsonl"]) > 100
    with fresh_database(own_servers["mysql"].url) as mysql, fresh_database(own_servers["postgres"].url) as postgres:
        for step, url in enumerate([mysql, postgres, ""]):
            site = new_site(FROSTLANE_DATABASE_URL=url)
            for done in (site.run("restore", last), site.run("backup", last := tmp_path / f"{step}.zip")):
                assert done.returncode == 0, done.stderr
            assert tables_in(last) == original
