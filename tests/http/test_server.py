"""The real command, on a free loopback port."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

import ecf_core as ecf
from ecf_core.cli import main
from tests.made_up import QUICK, planted_tables


@contextmanager
def running(*arguments):
    command = [sys.executable, "-m", "ecf_core", *arguments, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield (
                re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0],
                psutil.Process(server.pid),
            )
        finally:
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=60)[1]  # returns once every worker has gone too
    assert server.returncode == 0 and "Traceback" not in said


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("workers", [1, 2])
def test_no_answer_fails_or_is_mixed_while_the_run_is_replaced(saved, workers):
    later = ecf.train(saved.data, QUICK.changed(seed=1))
    expected = {run.manifest.created: run.recommend("u1")["score"].tolist() for run in (saved, later)}

    def ask_until_switched(url):
        deadline, new_answers = time.monotonic() + 60, 0
        with httpx.Client(trust_env=False, timeout=60) as client:
            while new_answers < 20:
                answer = client.get(f"{url}/recommend?user=u1").json()
                (created,) = (
                    at
                    for at, scores in expected.items()
                    if scores == [row["score"] for row in answer["items"]]
                )
                assert (
                    created.isoformat().startswith(answer["run_created"][:-1]) and time.monotonic() < deadline
                )
                new_answers += created == later.manifest.created

    with running("serve", "--workers", str(workers)) as (url, server), ThreadPoolExecutor(3) as pool:
        assert httpx.get(f"{url}/health", trust_env=False, timeout=60).json()["status"] == "ok"
        assert not any(re.search("torch|sklearn", part.path) for part in server.memory_maps())
        if workers > 1:
            server.children()[0].kill()  # another takes its place
        asking = [pool.submit(ask_until_switched, url) for _ in range(3)]
        later.save(saved.folder, overwrite=True)
        for client in asking:
            client.result()


def test_the_manuals_five_commands_lead_from_orders_to_explained_products(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "serving.md").read_text(encoding="utf-8")
    *preparing, serving, curl = map(
        shlex.split, re.search(r"```console\n(.*?)```", page, re.DOTALL)[1].splitlines()
    )
    likes, items = planted_tables(users=80, per_style=12)
    orders = likes.merge(items.assign(title=items["tags"].str.replace("|", " ") + " " + items["title"]))
    orders = orders.assign(user=orders["user"].str[1:].astype(int) + 17850, quantity=1)
    orders["date"] = [f"2026-{1 + row % 12:02}-{1 + row % 28:02}" for row in orders.index]
    headings = {"user": "customer_id", "item": "sku", "title": "description"}
    orders.drop(columns="tags").rename(columns=headings).to_csv(tmp_path / "orders.csv", index=False)
    monkeypatch.chdir(tmp_path)
    assert [main(command[1:]) for command in preparing] == [0, 0, 0]
    with running(*serving[1:-1]) as (url, _):
        curl = [word.replace("http://127.0.0.1:8000", url) for word in curl]
        answer = json.loads(subprocess.check_output([*curl, "--noproxy", "*"]))
    assert len(answer["items"]) == 3 and not answer["unknown_user"]
    assert all(row["title"] and row["reason"] and row["likes"] for row in answer["items"])
