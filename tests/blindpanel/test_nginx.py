"""The site behind a real nginx, with the configuration that docs/deployment.md#reverse-proxy shows."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
import requests
import trustme

from tests.blindpanel.signing import CHOSEN, NEW_PASSWORD, LastForm, app_code, between
from tests.blindpanel.sites import ROOT, address, empty_site, free_port

MEGABYTE = 2**20
UPLOAD = "/analyze/roc/"
# What the documented block stands in. In Debian's own nginx.conf, too, these are the places for temporary files.
AROUND = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log access.log;
    client_body_temp_path spool/body;
    proxy_temp_path spool/proxy;
    fastcgi_temp_path spool/fastcgi;
    uwsgi_temp_path spool/uwsgi;
    scgi_temp_path spool/scgi;
    include site.conf;
}
"""


def documented(replacements):
    """Only its addresses and paths are changed."""
    [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text("utf-8"), re.DOTALL)
    for old, new in replacements.items():
        assert old in block
        block = block.replace(old, new)
    return block


@contextmanager
def nginx(program, folder, port, site_port):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    certificate = authority.issue_cert("localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "panel.pem")
    certificate.private_key_pem.write_to_path(folder / "panel.key")
    replacements = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "panel.example.org": "localhost",
        "127.0.0.1:8000": f"127.0.0.1:{site_port}",
        "/etc/ssl/": f"{folder}/",
        "/var/log/nginx/": f"{folder}/",
    }
    (folder / "site.conf").write_text(documented(replacements))
    (folder / "nginx.conf").write_text(AROUND)
    (folder / "spool").mkdir()
    with subprocess.Popen([program, "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not listens(port):
                assert process.poll() is None
                time.sleep(0.05)
            yield
        finally:
            process.kill()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """A new site whose first account was made through the proxy, and that account's browser."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The tests of HTTPS need nginx on the PATH.")
    folder, port, site_port = tmp_path_factory.mktemp("nginx"), free_port(), free_port()
    url = f"https://localhost:{port}"
    with empty_site(folder / "home") as site, nginx(program, folder, port, site_port):
        site.keep_keys_apart()
        server = site.start("serve", "--port", site_port, BLINDPANEL_URL=url, BLINDPANEL_PROXY="127.0.0.1")
        assert address(server) == url
        server.stdout.readline()
        found = SimpleNamespace(url=url, port=port, site_port=site_port, folder=folder)
        found.browser = browser = new_browser(found)
        link = server.stdout.readline().strip()
        page = send(browser, browser.get(link), link_secret=link)
        page = send(browser, page, name="Opal", email="opal@example.org", **CHOSEN)
        found.spare_codes = re.findall("<li>(.*?)</li>", between(page.text, 'id="secret">', "</ul>"))
        send(browser, page, new_code=app_code(between(page.text, 'id="key">')))
        yield found


def new_browser(proxied):
    browser = requests.Session()
    browser.trust_env, browser.verify = False, str(proxied.folder / "authority.pem")
    browser.headers["Origin"] = proxied.url
    return browser


def send(browser, page, files=None, **typed):
    return browser.post(page.url, LastForm(page.text).fields | typed, files=files)


def spooled(proxied):
    """nginx unlinks a temporary file at once, but its folder's time tells of it."""
    return {path.name: path.stat().st_mtime_ns for path in (proxied.folder / "spool").iterdir()}


def test_signing_in_stays_on_https_and_sets_only_protected_cookies(proxied):
    browser = new_browser(proxied)
    form = browser.get(f"{proxied.url}/account")
    code = send(browser, form, email="opal@example.org", password=NEW_PASSWORD)
    page = send(browser, code, code=proxied.spare_codes[0])
    assert (page.url, "opal@example.org" in page.text) == (f"{proxied.url}/account/", True)
    for step in [*form.history, form, *code.history, code, *page.history, page]:
        assert step.url.startswith(proxied.url)
        assert step.headers["Strict-Transport-Security"].startswith("max-age=31536000")
    assert {"__Host-sessionid", "__Host-csrftoken"} <= set(browser.cookies.keys())
    for cookie in browser.cookies:
        assert cookie.name.startswith("__Host-")
        assert cookie.secure
        assert cookie.has_nonstandard_attr("HttpOnly")
    # The link to the first account went through here.
    assert (proxied.folder / "access.log").read_text() == (proxied.folder / "panel.log").read_text() == ""


def test_another_origin_or_plain_http_gets_nowhere(proxied):
    browser = new_browser(proxied)
    form = browser.get(f"{proxied.url}/sign-in/", headers={"X-Forwarded-Proto": "http"}, allow_redirects=False)
    assert form.status_code == 200
    browser.headers["Origin"] = "https://elsewhere.example.org"
    assert send(browser, form, email="opal@example.org", password=NEW_PASSWORD).status_code == 403
    assert browser.get(form.url, headers={"Host": "elsewhere.example.org"}).status_code == 400
    plain = browser.get(f"http://127.0.0.1:{proxied.site_port}/sign-in/", allow_redirects=False)
    assert plain.headers["Location"] == f"{proxied.url}/sign-in/"


def test_a_file_at_the_limit_reaches_the_site_and_never_the_proxys_disk(proxied):
    before, form = spooled(proxied), proxied.browser.get(proxied.url + UPLOAD)
    page = send(proxied.browser, form, files={"file": ("scores.csv", bytes(256 * MEGABYTE))})
    # The form itself says so, once it has the whole file. That spares the time to read it as a table.
    assert "limit of 5 MB. Remove unneeded columns" in page.text
    assert spooled(proxied) == before


@pytest.mark.parametrize(
    ("path", "size", "status", "words"),
    [
        (UPLOAD, 257 * MEGABYTE + 1, 413, "The limit is 256 MB"),
        (UPLOAD, 258 * MEGABYTE + 1, 413, "nginx"),
        ("/sign-in/", MEGABYTE, 413, "Too much was sent"),
        (UPLOAD, 200 * MEGABYTE, 401, "Nothing was changed"),
    ],
)
def test_a_body_that_will_be_refused_need_not_be_sent(proxied, path, size, status, words):
    tls = ssl.create_default_context(cafile=proxied.folder / "authority.pem")
    with closing(http.client.HTTPSConnection("localhost", proxied.port, context=tls, timeout=30)) as connection:
        connection.request("POST", path, body=b"a beginning", headers={"Content-Length": str(size)})
        answer = connection.getresponse()
        assert answer.status == status
        assert words in answer.read().decode()
