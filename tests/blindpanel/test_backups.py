import json
import signal
import stat
import tracemalloc
import zipfile

import pytest

from blindpanel.ops import dump
from deidentify.models import Chunk
from tests.blindpanel.sites import POSTGRES, empty_site
from tests.world import FAMILY

BUILD = """
from tests.world import World
world = World()
world.round("closed")
from blindpanel.accounts import passkeys
passkeys.add(world.admin.user, {"id": "an-invented-id", "response": {"attestationObject": "invented"}})
"""
DESCRIBE = """
import hashlib, json
from blindpanel.ops import dump
for name, table in sorted(dump.tables(dump.applied_migrations()).items()):
    rows = [[bytes(cell) if isinstance(cell, memoryview) else cell for cell in row]
            for row in table.objects.order_by("pk").values_list()]
    print(name, len(rows), hashlib.sha256(json.dumps(rows, default=str, sort_keys=True).encode()).hexdigest())
"""
CARRY_ON = """
from blindpanel import audit
from blindpanel.studies.access import actor_in
from blindpanel.digests import CHAIN_START, entry_hash
from blindpanel.models import Study, User
from deidentify.keys import custody
from panel.models import Rating
from tests.world import PASSPHRASE
study, previous = Study.objects.get(), CHAIN_START
for entry in study.audit_trail.all():
    assert (entry.previous, entry.hash) == (previous, entry_hash(study.pk, audit.as_json(entry)))
    previous = entry.hash
assert Rating.objects.count() == study.audit_trail.filter(action="rating.saved").count() > 0
custodian = actor_in(User.objects.get(name="Cy"), study.pk)
custody.unlock(custodian, PASSPHRASE, to="test")
# Rotating opens every sealed row.
custody.rotate_data_key(custodian)
"""
RECEIPT = """
import json
from panel.models import Round
print(json.dumps(Round.objects.get().close_receipt))
"""
BUNDLE = """
from blindpanel.studies.access import actor_in
from blindpanel.models import User
from evaluation.bundle.building import build_bundle
from panel.models import Round
round = Round.objects.get()
print(build_bundle(actor_in(User.objects.get(name="Aud"), round.study_id), round).hex())
"""
KEEP_BUSY = """
import itertools
from deidentify.keys import custody
from tests.world import World
world = World()
round = world.round()
answers, rater = world.answers(round), world.raters[0]
labels = world.rate(round, rater, answers)
print("busy", flush=True)
from panel.rating import answering, queue
from panel.core.answers import Answer
for n in itertools.count():
    answering.save_answer(rater, round.number, labels[0], Answer(rating=n % 11, of_interest=False))
    if n % 5 == 0:
        custody.rotate_data_key(world.custodian)
"""


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A site with a closed round, the two files of its backup, and a digest of each of its tables."""
    folder = tmp_path_factory.mktemp("backup")
    data, key_file = folder / "site.zip", folder / "keys.json"
    with empty_site(folder / "home") as site:
        tables = site.script(BUILD + DESCRIBE)
        site.run("backup", data, "--keys", key_file)
        yield site, data, key_file, tables


@pytest.mark.parametrize(
    "postgres", list(dict.fromkeys([POSTGRES, None])), ids=lambda url: "postgresql" if url else "sqlite"
)
def test_a_restored_site_has_every_row_and_carries_on(backed_up, tmp_path, postgres):
    _, data, key_file, tables = backed_up
    with empty_site(tmp_path / "restored", postgres) as site:
        site.run("restore", data, "--keys", key_file)
        assert site.script(DESCRIBE + CARRY_ON) == tables


@pytest.mark.skipif(not POSTGRES, reason="needs PostgreSQL: set DATABASE_URL")
def test_a_site_moves_from_sqlite_to_postgresql(site, tmp_path):
    files = [tmp_path / "site.zip", "--keys", tmp_path / "keys.json"]
    with empty_site(tmp_path / "small", postgres=None) as small:
        tables = small.script(BUILD + DESCRIBE)
        small.run("backup", *files)
    site.run("restore", *files)
    assert site.script(DESCRIBE + CARRY_ON) == tables


def test_a_round_of_a_restored_site_verifies_against_the_receipt_from_before(backed_up, site, tmp_path):
    original, data, key_file, _ = backed_up
    (tmp_path / "receipt.json").write_text(original.script(RECEIPT))
    site.run("restore", data, "--keys", key_file)
    (tmp_path / "bundle.zip").write_bytes(bytes.fromhex(site.script(BUNDLE)))
    assert "The bundle verifies" in site.run("verify", tmp_path / "bundle.zip", "--receipt", tmp_path / "receipt.json")


def test_the_data_holds_no_key_or_name_and_both_files_are_private(backed_up):
    _, data, key_file, _ = backed_up
    kept = json.loads(key_file.read_text())
    [study] = kept["studies"].values()
    with zipfile.ZipFile(data) as archive:
        everything = "".join(archive.read(name).decode() for name in archive.namelist())
    assert not any(secret in everything for secret in [kept["site_secret"], *study["keys"].values(), *FAMILY])
    assert {stat.S_IMODE(path.stat().st_mode) for path in (data, key_file)} == {0o600}


def test_nothing_is_overwritten(backed_up):
    site, data, key_file, _ = backed_up
    assert "already exists" in site.refusal("backup", data, "--keys", key_file)
    assert "already holds a site" in site.refusal("restore", data, "--keys", key_file)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"site_secret": "another"}, "another site"),
        ({"studies": {}}, "do not open study"),
        ({"version": 2}, "another version"),
        ({"format": "else"}, "not the keys file"),
    ],
)
def test_keys_that_do_not_match_are_refused_and_nothing_is_created(backed_up, site, tmp_path, change, cause):
    _, data, key_file, _ = backed_up
    (tmp_path / "keys.json").write_text(json.dumps(json.loads(key_file.read_text()) | change))
    assert cause in site.refusal("restore", data, "--keys", tmp_path / "keys.json")
    assert not site.home.exists()


def test_damaged_data_is_refused(backed_up, site, tmp_path):
    _, data, key_file, _ = backed_up
    damaged = bytearray(data.read_bytes())
    damaged[200] ^= 0xFF
    (tmp_path / "site.zip").write_bytes(damaged)
    assert "damaged" in site.refusal("restore", tmp_path / "site.zip", "--keys", key_file)
    assert not site.home.exists()


def killed(site, function, call, *command):
    """Run a command, and end it as `kill -9` would just before that call of that function."""
    process = site.python("-m", "tests.blindpanel.killing", function, call, *command)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == -signal.SIGKILL, errors


def holders_of(secret, folder):
    return [path.name for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


@pytest.mark.parametrize(("function", "call", "left"), [("os.fsync", 1, []), ("os.fsync", 2, ["keys.json"])])
def test_a_backup_that_is_killed_leaves_keys_under_no_other_name(backed_up, tmp_path, function, call, left):
    site, _, key_file, _ = backed_up
    killed(site, function, call, "backup", tmp_path / "site.zip", "--keys", tmp_path / "keys.json")
    assert holders_of(json.loads(key_file.read_text())["site_secret"], tmp_path) == left
    assert not (tmp_path / "site.zip").exists()
    if not left:
        site.run("backup", tmp_path / "site.zip", "--keys", tmp_path / "keys.json")
        assert sorted(path.name for path in tmp_path.iterdir() if path.is_file()) == ["keys.json", "site.zip"]


def test_a_restore_that_is_killed_starts_no_site_and_can_be_run_again(backed_up, site):
    _, data, key_file, tables = backed_up
    restore = ["restore", data, "--keys", key_file]
    # While a key is being written, and when some tables have their rows.
    for function, call in [("os.fsync", 5), ("blindpanel.ops.dump.write_rows", 9)]:
        killed(site, function, call, *restore)
        assert "Run `blindpanel restore` again" in site.refusal("serve", "--port", 0)
    killed(site, "panel.startup.prepare", 1, *restore)
    site.run(*restore)
    [study] = json.loads(key_file.read_text())["studies"]
    assert sorted(path.name for path in site.keys.iterdir()) == ["site-secret", f"study-{study}.json"]
    assert site.script(DESCRIBE) == tables


def test_large_rows_are_read_and_written_a_few_at_a_time(team):
    megabyte = 2**20
    for part in range(40):
        Chunk.objects.create(study=team.study, name="large", part=part, parts=40, sealed=bytes(2 * megabyte))
    tracemalloc.start()
    lines = dump.read_rows(Chunk)
    size = sum(len(batch[0]) * len(batch) for batch in dump._batches(lines))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size > 100 * megabyte
    assert peak < 50 * megabyte


SHRED = """
from blindpanel.models import Study, User
from blindpanel.studies.access import actor_in
from panel.studies import retention
study = Study.objects.get()
retention.shred(actor_in(User.objects.get(name="Ada"), study.pk), study_name=study.name)
"""


def test_after_a_shredding_only_the_old_keys_file_brings_the_study_back(backed_up, site, tmp_path):
    """That the old data and the old keys together do is what the first test here shows."""
    _, old_data, old_keys, _ = backed_up
    [(study, entry)] = json.loads(old_keys.read_text())["studies"].items()
    [data_key] = entry["keys"].values()
    assert "If a study was shredded" in site.run("restore", old_data, "--keys", old_keys)
    site.script(SHRED)
    new_data, new_keys = tmp_path / "new.zip", tmp_path / "new.json"
    site.run("backup", new_data, "--keys", new_keys)
    assert holders_of(data_key, tmp_path) == []
    with zipfile.ZipFile(new_data) as archive:
        assert json.loads(archive.read("blindpanel_study.jsonl"))["shredded_at"]
        assert archive.read("deidentify_chunk.jsonl") == archive.read("panel_rating.jsonl") == b""
        assert b"study.shredded" in archive.read("blindpanel_auditentry.jsonl")

    with empty_site(tmp_path / "other") as other:
        assert f"do not open study {study}" in other.refusal("restore", old_data, "--keys", new_keys)
        assert not other.home.exists()
        # As after the loss of the database alone: the key folder that knows of the shredding is not overwritten.
        refusal = other.refusal("restore", old_data, "--keys", old_keys, BLINDPANEL_KEYS=str(site.keys))
        assert "already holds keys" in refusal
        assert holders_of(data_key, tmp_path) == []


def test_a_backup_taken_during_ratings_and_rotations_is_whole(site, tmp_path):
    busy = site.start_script(KEEP_BUSY)
    assert busy.stdout.readline(), busy.stderr.read()
    site.run("backup", tmp_path / "site.zip", "--keys", tmp_path / "keys.json")
    assert busy.poll() is None
    busy.kill()
    with empty_site(tmp_path / "restored") as restored:
        restored.run("restore", tmp_path / "site.zip", "--keys", tmp_path / "keys.json")
        restored.script(CARRY_ON)


def test_a_rotation_that_ends_between_snapshot_and_keys_leads_to_a_new_snapshot(site, tmp_path):
    code = f"""
from pathlib import Path
from threading import Thread
from deidentify.keys import custody
from deidentify.storage import backups
from tests.world import World
world, read, calls = World(raters=1), backups._key_file_of, []
def after_a_rotation(study, before):
    if not calls:
        thread = Thread(target=custody.rotate_data_key, args=[world.custodian])
        thread.start(), thread.join()
    calls.append(study.key_id)
    return read(study, before)
backups._key_file_of = after_a_rotation
backups.back_up(Path({str(tmp_path / "site.zip")!r}), Path({str(tmp_path / "keys.json")!r}))
print(*calls)
"""
    old, new = site.script(code).split()
    [study] = json.loads((tmp_path / "keys.json").read_text())["studies"].values()
    assert list(study["keys"]) == [new] != [old]
