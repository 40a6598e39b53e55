"""Asking and answering as the page does, without a browser."""

import json
import threading
import time
import urllib.request
from contextlib import contextmanager

from cssc.drivers.folder import opened
from cssc.review.app import create_app
from cssc.review.jobs import Jobs
from cssc.review.session import Session
from cssc.review.views import Views


@contextmanager
def reviewing(folder, out, **choices):
    """A client of a whole review in this process, which ends without writing results."""
    with opened(folder, out, goes_on=True, **choices) as dataset:
        session = Session(dataset)
    jobs = Jobs(session, 1)
    (thread := threading.Thread(target=jobs.extract, daemon=True)).start()
    client = create_app(Views(session, jobs)).test_client()
    try:
        until(lambda: not client.get("/api/state").json["extraction"])
        settled(client)
        yield client
    finally:
        jobs.stop()
        thread.join()
        session.close()


def until(condition):
    give_up = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return value


def finish(client):
    post(client, "finish")
    until(lambda: not client.get("/api/state").json["results"]["writing"])
    return settled(client)


def shown_classes(client):
    settled(client)
    return {
        item["path"]: item["label"] for item in client.get("/api/members?count=999").json["items"]
    }


def settled(client):
    while (state := client.get("/api/state").json)["solving"]:
        time.sleep(0.01)
    return state


def ids(client):
    settled(client)
    return {item["path"]: item["id"] for item in client.get("/api/members?count=99").json["items"]}


def post(client, action, items=(), value=None, headers=None, **more):
    body = {"items": list(items), "value": value, **more}
    return client.post(f"/api/{action}", json=body, headers=headers)


def answer_group(client, n_unticked=1, value=None):
    group = settled(client)["group"]
    shown = [item["id"] for item in group["items"]]
    unlabelled = [item["id"] for item in group["items"] if not item["given"]]
    ticks = {"ticked": unlabelled[n_unticked:], "unticked": unlabelled[:n_unticked]}
    post(client, "group", shown, value or group["label"] or "new", proposed=group["label"], **ticks)
    return group


def fetch(address, body=None):
    """From a server of its own process."""
    content, headers = body and json.dumps(body).encode(), {"Content-Type": "application/json"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(address, content, headers)) as response:
        return json.load(response)
