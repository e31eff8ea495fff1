import os
import sys
from pathlib import Path

import pytest
from django.core.management import get_commands

from blindpanel import cli

HTTPS = {"BLINDPANEL_URL": "https://panel.example.org", "BLINDPANEL_PROXY": "127.0.0.1"}


@pytest.fixture
def environment_of(monkeypatch, tmp_path):
    """The environment in which a command would run, on a machine that has a real site."""

    def run(command, **given):
        seen = {}
        real = {"DATABASE_URL": "postgresql:///real", "BLINDPANEL_KEYS": "/real", "EMAIL_URL": "smtp://localhost"}
        monkeypatch.setattr(os, "environ", {"XDG_DATA_HOME": str(tmp_path), **real, **given})
        monkeypatch.setattr(sys, "argv", ["blindpanel", command])
        monkeypatch.setattr(cli.signal, "signal", lambda *args: None)
        monkeypatch.setattr(cli, "_run", lambda arguments: seen.update(os.environ))
        cli.main()
        return seen

    return run


def test_only_the_products_commands_are_listed_or_run(site):
    listed = site.run()
    assert "serve" in listed
    assert "runserver" not in listed
    assert listed.strip() in site.refusal("changepassword")


def test_every_command_of_the_product_is_listed():
    ours = {name for name, app in get_commands().items() if app in ("blindpanel", "deidentify", "panel", "evaluation")}
    assert ours <= cli.COMMANDS.keys()


@pytest.mark.parametrize(
    "command",
    ["serve --help", "check", "preview scores FILE", "analyze roc FILE", "plan --population 5000 --win-rate 0.8"],
)
def test_commands_that_need_no_site_create_nothing(site, tmp_path, command):
    (tmp_path / "scores.csv").write_text("id,score,outcome\na1,4,1\na2,3,0\na3,2,1\na4,1,0\n")
    site.run(*(tmp_path / "scores.csv" if word == "FILE" else word for word in command.split()))
    assert not site.home.exists()


@pytest.mark.parametrize("arguments", [["backup", "b.zip", "--keys", "k.json"], ["reset", "a@example.org"], ["rotate"]])
def test_a_command_for_an_existing_site_does_not_create_one(site, arguments):
    assert "There is no site here" in site.refusal(*arguments)
    assert not site.home.exists()


def test_serve_never_honours_the_demo_switch(environment_of):
    assert environment_of("serve", BLINDPANEL_DEMO="True")["BLINDPANEL_DEMO"] == "False"
    assert environment_of("demo")["BLINDPANEL_DEMO"] == "True"


def test_the_demo_and_a_rehearsal_keep_away_from_the_real_site(environment_of):
    demo, rehearsal = environment_of("demo"), environment_of("rehearse")
    assert not {"DATABASE_URL", "BLINDPANEL_KEYS", "EMAIL_URL"} & {*demo, *rehearsal}
    assert Path(demo["BLINDPANEL_HOME"]).name == "blindpanel-demo"
    assert not Path(rehearsal["BLINDPANEL_HOME"]).exists()
    assert "DATABASE_URL" in environment_of("rehearse", BLINDPANEL_HOME="chosen")


def test_serving_beyond_loopback_names_the_missing_settings(site):
    neither = site.refusal("serve", "--host", "0.0.0.0")
    assert all(name in neither for name in HTTPS)
    one = site.refusal("serve", "--host", "0.0.0.0", BLINDPANEL_URL=HTTPS["BLINDPANEL_URL"])
    assert ("BLINDPANEL_PROXY" in one, "BLINDPANEL_URL" in one) == (True, False)
    assert not site.home.exists()


def test_the_deployment_check_is_clean_with_the_https_settings(site):
    assert "no issues (0 silenced)" in site.run("check", "--deploy", "--fail-level", "WARNING", **HTTPS)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BLINDPANEL_URL", "http://panel.example.org"),
        ("BLINDPANEL_URL", "https://example.org/panel"),
        ("BLINDPANEL_PROXY", "*"),
        ("BLINDPANEL_IDLE_MINUTES", "soon"),
        ("DATABASE_URL", "mysql://user:hunter2@localhost/site"),
        ("EMAIL_URL", "localhost"),
        ("OIDC_ISSUER", "https://id.example.org"),
    ],
)
def test_a_wrong_setting_is_named(site, name, value):
    message = site.refusal("check", **{name: value})
    assert name in message
    assert "hunter2" not in message
