import http.client
import io
import json
import os
import shutil
import signal
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest
import requests

from blindpanel.accounts.models import Site
from blindpanel.ops import home, server
from blindpanel.ops.keyfolder import SITE_SECRET
from deidentify.keys import custody, datakey
from deidentify.keys.startup_check import check_keys
from tests.blindpanel.signing import CHOSEN, NEW_PASSWORD, LastForm, app_code, between
from tests.blindpanel.sites import POSTGRES, address, free_port
from tests.world import PASSPHRASE


def send(session, page, **typed):
    return session.post(page.url, LastForm(page.text).fields | typed)


def first_link(process):
    process.stdout.readline()
    return process.stdout.readline().strip()


def opened(session, link):
    return send(session, session.get(link), link_secret=link)


def worker_of(process):
    (child,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return Path("/proc", child)


def test_processes_that_start_at_once_make_one_private_site_and_share_its_sessions_and_lock_outs(site):
    servers = [site.start("serve", "--port", 0, BLINDPANEL_DEMO="True") for _ in range(2)]
    addresses = [address(process) for process in servers]
    links = [first_link(process) for process in servers]
    assert links[0].removeprefix(addresses[0]) == links[1].removeprefix(addresses[1])

    session = requests.Session()
    page = send(session, opened(session, links[0]), name="Opal", email="opal@example.org", **CHOSEN)
    send(session, page, new_code=app_code(between(page.text, 'id="key">')))
    assert "Your studies" in session.get(addresses[1]).text
    assert requests.get(f"{addresses[1]}/health/").json() == {"status": "ok"}

    for attempt in range(6):
        session = requests.Session()
        page = send(session, session.get(addresses[attempt % 2]), email="opal@example.org", password="a wrong one")
        assert ("Too many wrong tries" in page.text) == (attempt == 5)

    for path in [site.home, site.keys, *site.keys.iterdir(), *site.home.glob("*.sqlite3*")]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    for process in servers:
        process.terminate()
        assert "opal" not in process.communicate()[1].lower()
        assert process.returncode == 0


def test_behind_a_proxy_only_https_is_served(site):
    port = free_port()
    site.keep_keys_apart()
    settings = {"BLINDPANEL_URL": "https://panel.example.org", "BLINDPANEL_PROXY": "127.0.0.1"}
    assert address(site.start("serve", "--port", port, **settings)) == "https://panel.example.org"
    url = f"http://127.0.0.1:{port}/sign-in/"
    assert requests.get(url, allow_redirects=False).headers["Location"] == "https://panel.example.org/sign-in/"
    assert requests.get(f"http://127.0.0.1:{port}/api/v1/studies/", allow_redirects=False).status_code == 403
    page = requests.get(url, headers={"Host": "panel.example.org", "X-Forwarded-Proto": "https"}, allow_redirects=False)
    assert page.status_code == 200
    assert page.headers["Strict-Transport-Security"].startswith("max-age=31536000")
    assert page.headers["Set-Cookie"].startswith("__Host-")
    assert "Cannot listen" in site.refusal("serve", "--port", port)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the second process")
def test_a_real_site_reads_a_large_body_only_from_someone_signed_in_and_finishes_it_when_stopped(site):
    process, url = site.serve()
    worker, session = worker_of(process), requests.Session()
    page = send(session, opened(session, first_link(process)), name="Opal", email="opal@example.org", **CHOSEN)
    file = {"file": b"x" * 3_000_000}
    # The password alone does not count.
    assert "Your sign-in had ended" in session.post(f"{url}/analyze/roc/", files=file).text
    send(session, page, new_code=app_code(between(page.text, 'id="key">')))
    refused = requests.post(f"{url}/api/v1/analyze/roc/", files=file, headers={"Authorization": "Bearer bp_wrong"})
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "Too much was sent" in session.post(f"{url}/sign-in/", files=file).text

    fields = LastForm(session.get(f"{url}/analyze/roc/").text).fields
    fields.pop("example", None)
    file = {"file": "score,truth,note\n" + "".join(f"{n},{n // 50},{'x' * 30_000}\n" for n in range(100))}
    upload = session.prepare_request(requests.Request("POST", f"{url}/analyze/roc/", data=fields, files=file))
    with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
        connection.request("POST", upload.path_url, upload.body[:1000], upload.headers)
        assert requests.get(f"{url}/health/").ok
        process.terminate()
        # Its count may still include the health check.
        while "stopping after the requests under way" not in (line := process.stderr.readline()):
            assert line
        with pytest.raises(requests.ConnectionError):
            requests.get(f"{url}/health/")
        connection.send(upload.body[1000:])
        assert connection.getresponse().status == 200
    assert process.wait(30) == 0
    assert not worker.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the second process")
def test_when_heavy_work_is_killed_another_process_takes_over_with_the_sites_own_address(site):
    process, url = site.serve()
    session = requests.Session()
    page = send(session, opened(session, first_link(process)), name="Opal", email="opal@example.org", **CHOSEN)
    spare_code = between(between(page.text, 'id="secret">', "</ul>"), "<li>")
    send(session, page, new_code=app_code(between(page.text, 'id="key">')))
    os.kill(int(worker_of(process).name), signal.SIGKILL)
    # This one may be handed over before the process has gone.
    session.get(f"{url}/analyze/roc/")
    assert requests.get(f"{url}/health/").ok

    page = send(session, session.get(f"{url}/accounts/new/"), password=NEW_PASSWORD, code=spare_code)
    assert between(send(session, page, email="new@example.org").text, 'id="secret">').startswith(url)
    process.terminate()
    assert "starting another" in process.communicate(timeout=30)[1]
    assert process.returncode == 0


def test_no_body_is_large_enough_to_be_spooled(settings):
    options = server._options()
    assert min(options["inbuf_overflow"], options["outbuf_overflow"]) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE


def test_the_demo_is_served_on_loopback_only(settings):
    settings.DEMO, settings.HTTPS, settings.PROXY = True, True, "127.0.0.1"
    with pytest.raises(home.CannotStart, match="loopback only"):
        server.check_address("0.0.0.0")


def test_a_missing_or_wrong_key_folder_stops_the_server_and_gets_no_new_keys(site):
    site.script("")
    shutil.rmtree(site.keys)
    assert "is missing" in site.refusal("serve", "--port", 0)
    assert not site.keys.exists()
    site.keys.mkdir()
    (site.keys / SITE_SECRET).write_text("another site's")
    assert "belongs to another site" in site.refusal("serve", "--port", 0)
    assert (site.keys / SITE_SECRET).read_text() == "another site's"


def test_study_keys_without_their_database_stop_the_server(site):
    site.keys.mkdir(parents=True)
    (site.keys / "study-1.json").write_text("{}")
    assert "the database is empty" in site.refusal("serve", "--port", 0)


@pytest.mark.parametrize("damage", ["missing", "garbled", "outdated", "another key"])
def test_each_study_needs_its_own_current_key(team, damage):
    custody.create_key(team.custodian, passphrase=PASSPHRASE)
    check_keys()
    file = datakey.key_file(team.study)
    key_id = team.custodian.study.key_id if damage == "another key" else "old"
    file.write_text("{" if damage == "garbled" else json.dumps({"keys": {key_id: "00" * 32}}))
    if damage == "missing":
        file.unlink()
    with pytest.raises(home.CannotStart, match=str(team.study.pk)):
        check_keys()
    assert file.exists() == (damage != "missing")


def test_starting_finishes_a_rotation_that_was_cut_short(team):
    custody.create_key(team.custodian, passphrase=PASSPHRASE)
    # Inside a test's transaction the old key is never forgotten, as after a crash.
    custody.rotate_data_key(team.custodian)
    assert len(datakey.read_keys(team.study)) == 2
    check_keys()
    assert list(datakey.read_keys(team.study)) == [team.custodian.study.key_id]
    assert custody.unlock(team.custodian, PASSPHRASE, to="test")


@pytest.mark.skipif(bool(POSTGRES), reason="only SQLite is copied before a migration")
def test_sqlite_is_copied_before_it_is_migrated_and_a_newer_database_is_refused(site):
    site.script("from django.core.management import call_command; call_command('migrate', 'sessions', 'zero')")
    assert not (site.home / "backups").exists()
    site.script("")
    [copy] = (site.home / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    assert (Site._meta.db_table in tables, "django_session" in tables) == (True, False)

    with closing(sqlite3.connect(site.home / "blindpanel.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (999, 'panel', '9999_later', '2030-01-01')")
    assert "A newer version" in site.refusal("serve", "--port", 0)


def test_the_chores_go_on_after_any_failure(monkeypatch):
    failures = [OSError(), KeyError(), KeyboardInterrupt()]

    def chores():
        raise failures.pop(0)

    monkeypatch.setattr(server, "CHORE_SECONDS", 0)
    monkeypatch.setattr(server, "connection", io.StringIO())
    with pytest.raises(KeyboardInterrupt):
        server._keep_doing(chores)
