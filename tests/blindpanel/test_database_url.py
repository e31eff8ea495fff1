import ssl

import pytest

from blindpanel.ops import environment

URL = "postgresql://blindpanel:p%40ss@db.example.org/blindpanel"


@pytest.fixture
def config_of(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("PGSSLROOTCERT", raising=False)

    def config(query):
        monkeypatch.setenv("DATABASE_URL", URL + query)
        return environment.database(tmp_path)

    return config


def test_verify_full_trusts_the_systems_authorities(config_of):
    config = config_of("?sslmode=verify-full")
    assert (config["PASSWORD"], config["OPTIONS"]["sslmode"]) == ("p@ss", "verify-full")
    assert config["OPTIONS"]["sslrootcert"] == (ssl.get_default_verify_paths().cafile or "system")


def test_an_authority_that_the_operator_has_named_is_the_only_one(config_of, monkeypatch, tmp_path):
    assert config_of("?sslmode=verify-full&sslrootcert=/path/ca.pem")["OPTIONS"]["sslrootcert"] == "/path/ca.pem"
    with monkeypatch.context() as patch:
        patch.setenv("PGSSLROOTCERT", "/path/ca.pem")
        assert "sslrootcert" not in config_of("?sslmode=verify-full")["OPTIONS"]
    (tmp_path / ".postgresql").mkdir()
    (tmp_path / ".postgresql" / "root.crt").touch()
    assert "sslrootcert" not in config_of("?sslmode=verify-full")["OPTIONS"]


@pytest.mark.parametrize("query", ["", "?sslmode=require", "?sslmode=verify-ca"])
def test_a_mode_that_checks_no_name_gets_no_public_authority(config_of, query):
    assert "sslrootcert" not in config_of(query)["OPTIONS"]
