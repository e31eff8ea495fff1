"""Forking needs a process with one thread, so this file runs itself as a script."""

import os
import subprocess
import sys
from io import BytesIO

import pytest

from tests.blindpanel.sites import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the second process")


def application(environ, start_response):
    def parts():
        yield b"%d" % os.getpid()
        if environ["PATH_INFO"] == "/breaks/":
            raise ValueError
        yield environ["wsgi.input"].read() or b"."

    if environ["PATH_INFO"] == "/dies/":
        os._exit(1)
    start_response("200 OK", [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")])
    if environ["PATH_INFO"] == "/echo/":
        return (part for part in list(parts()))
    return parts()


def load_again():
    return application


def try_the_worker():
    import django

    django.setup()
    from blindpanel.ops.serving.worker import HEAVY, Worker

    heads, here = [], b"%d" % os.getpid()

    def ask(path, body=b"", heavy=True):
        environ = {"PATH_INFO": path, "wsgi.input": BytesIO(body), HEAVY: heavy}
        return worker(environ, lambda *head: heads.append(head))

    worker = Worker(application)
    assert worker.start(in_child=lambda: None, load_again=load_again)
    (there, _), large = ask("/echo/"), os.urandom(3 * 2**20)
    assert there != here
    heads.clear()
    assert list(ask("/echo/", large)) == [there, large]
    assert heads == [("200 OK", [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")])]
    assert list(ask("/echo/", b"light", heavy=False)) == [here, b"light"]

    # Neither an unread body, nor an unread answer, nor a broken one reaches the next request.
    assert list(ask("/ignores/", large)) == [there, b"."]
    left = ask("/echo/", large)
    next(left)
    left.close()
    with pytest.raises(RuntimeError, match="broke off"):
        list(ask("/breaks/"))
    assert list(ask("/echo/", b"next")) == [there, b"next"]

    seen = {here, there}
    for _ in range(2):
        assert b"Something went wrong" in b"".join(ask("/dies/"))
        successor, echoed = ask("/echo/", large)
        assert (successor in seen, echoed) == (False, large)
        seen.add(successor)

    print("passed", flush=True)
    # The output ends only if this last worker ends with us.
    os._exit(0)


def test_the_worker_answers_each_request_apart_is_replaced_once_dead_and_ends_with_its_server():
    command = [sys.executable, "-m", "tests.blindpanel.test_worker"]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "DJANGO_SETTINGS_MODULE": "blindpanel.settings"}
    ran = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=120, check=False)
    assert ran.stdout == "passed\n", ran.stderr


if __name__ == "__main__":
    try_the_worker()
