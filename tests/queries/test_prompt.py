"""The prompt's handling of lines, with a stand-in for the answers. No JVM."""

import io
import signal
import threading
import time

import pytest

from sparkfcil import InputError, LimitError
from sparkfcil.cli import prompt
from sparkfcil.cli.main import main
from tests.queries.oracle import rule_query


def asking(source):
    return rule_query(source, "a", "*", 1, 0)


def answer(query):
    failures = {"huge": LimitError("Too many."), "broken": RuntimeError("boom"), "slow": KeyboardInterrupt()}
    if query.origin.name in failures:
        raise failures[query.origin.name]
    return f"answered {query.origin.name}"


@pytest.fixture
def run(monkeypatch):
    def run(*lines, typed=False):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
        monkeypatch.setattr(prompt, "is_typed", lambda: typed)
        prompt.Prompt(answer, reload=lambda: print("reloaded"), cancel=print).run()

    return run


def test_piped_queries_may_span_lines(run, capsys):
    first = "\ufeff" + asking("one").replace(" WITH", "\r\n-- a remark\r\nWITH")
    run(first, ";", "", "RELOAD;", asking("two") + ";\r", "exit", asking("three"))
    assert capsys.readouterr().out.split() == ["answered", "one", "reloaded", "answered", "two"]


def test_a_pipe_goes_on_after_failures_and_then_fails(run, capsys):
    with pytest.raises(LimitError, match="Not every query"):
        run(asking("huge"), "what?", asking("broken"), "MINING", asking("one"), "MINING ASSOCIATION")
    out, err = capsys.readouterr()
    assert out == "answered one\n\n"
    for message in ("Too many.", "found 'what?'", "RuntimeError: boom", "Expected ASSOC", "Expected RULES"):
        assert message in err


def test_ctrl_c_stops_a_typed_query_and_ends_a_pipe(run, capsys):
    run(asking("slow"), "what?", asking("one"), typed=True)
    assert "answered one" in capsys.readouterr().out.partition("Stopped.")[2]
    with pytest.raises(KeyboardInterrupt):
        run(asking("slow"), asking("one"))


def test_ctrl_c_cancels_jobs_until_the_query_has_ended(monkeypatch):
    cancelled, jobs = threading.Semaphore(0), []

    def two_jobs(query):
        time.sleep(0.2)  # until the prompt waits
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        jobs.extend(cancelled.acquire(timeout=30) for _ in range(2))

    monkeypatch.setattr("sys.stdin", io.StringIO(asking("t")))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            prompt.Prompt(two_jobs, reload=print, cancel=cancelled.release).run()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert jobs == [True, True]


def test_input_in_another_encoding_is_refused(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(asking("é").encode("cp1252")), "utf-8"))
    with pytest.raises(InputError, match="not in utf-8"):
        prompt.Prompt(answer, reload=print, cancel=print).run()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["MINING RULES"], "Column 8: Expected ASSOCIATION RULES"),
        (["--output", "out"], "Give that query as an argument"),
        ([asking("t"), "--truncate-time", "day"], "--truncate-time does not apply to rules"),
        ([asking("t"), "--show", "-1"], "--show takes"),
    ],
)
def test_bad_arguments_are_refused_before_spark_starts(arguments, message, monkeypatch, capsys):
    monkeypatch.delattr("sparkfcil.cli.session.Runtime.spark")
    assert main(["query", *arguments]) == 2
    assert message in capsys.readouterr().err
