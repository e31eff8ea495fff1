"""The server's lanes and limits, on real sockets, around an application that does as each test tells it."""

import http.client
import socket
import threading
import time
from contextlib import ExitStack, closing
from io import BytesIO
from uuid import UUID

import pytest
from waitress import wasyncore

from blindpanel.ops import server as serve
from blindpanel.ops.serving import channels
from blindpanel.ops.serving.routes import SMALL_BYTES, Work

STUDY = f"/studies/{UUID(int=1)}/"
RATING, FILE, HEAVY = f"{STUDY}rounds/1/rate/AB-123/", f"{STUDY}data/roster/", f"{STUDY}rounds/1/open/"
SIGNED_IN = {"Cookie": "good"}
MB = 2**20


class Site:
    def __init__(self, stack):
        self.stack, self.seen, self.go_on = stack, [], threading.Event()
        self.server = channels.Server(self.application, host="127.0.0.1", port=0, **serve._options())
        self.port = int(self.server.effective_port)
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def serve(self):
        self.server.run()
        self.server.close_port()
        self.server.finish()

    def application(self, environ, start_response):
        path, status = environ["PATH_INFO"], "200 OK"
        answer = b"%d" % len(environ["wsgi.input"].read())
        if path == "/":
            status = status if environ.get("HTTP_COOKIE") == "good" else "302 Found"
        else:
            self.seen.append(path)
        if path in (FILE, HEAVY):
            self.go_on.wait(30)
        if path == "/long/":
            answer = bytes(30 * MB)
        start_response(status, [("Content-Length", str(len(answer)))])
        return BytesIO(answer)

    def send(self, path, body=b"", headers=SIGNED_IN):
        connection = self.stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)))
        connection.request("POST", path, body, headers)
        return connection

    def announce(self, path, length, headers=SIGNED_IN):
        return self.send(path, b"", headers | {"Content-Length": str(length)})


@pytest.fixture
def site(settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 4 * MB
    with ExitStack() as stack:
        site = Site(stack)
        yield site
        site.go_on.set()
    site.server.stop()
    site.thread.join(10)
    assert not site.thread.is_alive()
    for lane in site.server.lanes.values():
        lane.tasks.shutdown()
        assert not len(lane.room)
    wasyncore.close_all(site.server._map)


def until(holds):
    deadline = time.monotonic() + 10
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_heavy_requests_wait_their_turn_and_leave_rating_and_signing_in_alone(site):
    heavy = [site.send(path) for path in [FILE, HEAVY] * 10]
    until(lambda: len(site.seen) == 5)
    for path in (RATING, "/sign-in/", f"/api/v1{STUDY}queues/1/next/"):
        assert site.send(path).getresponse().status == 200
    assert (site.seen.count(FILE), site.seen.count(HEAVY)) == (2, 3)
    site.go_on.set()
    assert {each.getresponse().status for each in heavy} == {200}


def test_a_full_lane_refuses_more_so_that_raters_can_still_connect(site):
    lane = site.server.lanes[Work.OTHER]
    lane.most_waiting = 2
    for state in [(1, 0), (2, 0), (3, 0), (3, 1), (3, 2)]:
        site.send(HEAVY)
        until(lambda state=state: (len(site.seen), len(lane.tasks.queue)) == state)
    for refused in (site.send(HEAVY).getresponse(), site.announce(HEAVY, MB).getresponse()):
        assert (refused.status, refused.headers["Retry-After"]) == (503, "60")
    assert site.send(RATING).getresponse().status == 200


@pytest.mark.parametrize(
    ("path", "length", "words"),
    [("/sign-in/", SMALL_BYTES + 1, b"65,536 bytes"), (HEAVY, 3 * MB, b"2,621,440 bytes"), (FILE, 5 * MB, b"256 MB")],
)
def test_a_body_past_its_limit_is_refused_before_it_is_sent(site, path, length, words):
    answer = site.announce(path, length).getresponse()
    assert (answer.status, words in answer.read(), site.seen) == (413, True, [])


def test_a_sender_who_asks_first_is_refused_and_not_invited(site):
    with socket.create_connection(("127.0.0.1", site.port), 10) as connection:
        connection.sendall(b"POST /sign-in/ HTTP/1.1\r\nContent-Length: 200000000\r\nExpect: 100-continue\r\n\r\n")
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 413")


def test_a_sender_who_does_not_wait_still_gets_the_refusal_and_their_body_is_no_request(site):
    body = b"GET /hidden/ HTTP/1.1\r\n\r\n" * MB
    assert site.send("/sign-in/", body).getresponse().status == 413
    assert site.send(FILE, body[: 4 * MB], {}).getresponse().status == 401
    assert site.seen == []


def test_a_chunked_body_has_the_same_limits(site):
    site.go_on.set()
    assert site.send(HEAVY, iter([bytes(MB)] * 3)).getresponse().status == 413
    assert site.send(FILE, iter([bytes(MB)] * 3), {}).getresponse().status == 401
    assert site.send(FILE, iter([bytes(MB)] * 3)).getresponse().read() == b"%d" % (3 * MB)


def test_a_long_form_still_arrives_after_its_sign_in_has_ended(site):
    assert site.send(RATING, bytes(2 * MB), {}).getresponse().read() == b"%d" % (2 * MB)


def test_files_wait_unread_until_there_is_room_and_a_sender_who_leaves_frees_theirs(site):
    site.go_on.set()
    room = site.server.lanes[Work.FILES].room
    holders = [site.announce(FILE, 4 * MB) for _ in range(2)]
    until(lambda: len(room) == 2 and not room.waiting)
    third = site.announce(FILE, 3 * MB)
    sending = threading.Thread(target=third.send, args=[bytes(3 * MB)])
    sending.start()
    until(lambda: room.waiting)
    assert site.send(HEAVY, bytes(MB)).getresponse().status == 200
    assert room.waiting[0].body_bytes_received <= SMALL_BYTES
    holders[0].close()
    sending.join()
    assert third.getresponse().read() == b"%d" % (3 * MB)


def test_answers_that_nobody_reads_do_not_pile_up_and_are_dropped_in_the_end(site):
    for _ in range(4):
        site.send("/long/")
    until(lambda: len(site.seen) == 3)
    assert site.send(RATING).getresponse().status == 200
    assert site.seen.count("/long/") == 3
    site.server.adj.channel_timeout = site.server.next_channel_cleanup = 0
    site.server.adj.cleanup_interval = 0.01
    until(lambda: site.server.pull_trigger() or not site.server.active_channels)


def test_stopping_finishes_what_runs_and_what_waits_and_takes_nothing_new(site):
    idle = site.send(RATING)
    idle.getresponse().read()
    heavy = [site.send(HEAVY) for _ in range(5)]
    until(lambda: site.server.under_way() == 5 and len(site.seen) == 4)
    site.server.stop()
    until(lambda: not site.server.accepting)
    with pytest.raises(ConnectionError):
        site.send(RATING).getresponse()
    site.go_on.set()
    assert {each.getresponse().status for each in heavy} == {200}
    site.thread.join(10)
    assert not site.thread.is_alive()
