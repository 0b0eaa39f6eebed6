import gzip
import os
import pty
import signal
import subprocess
import sys
import threading

import pytest

import redtopk

FIVE = "{b,c} 0.6\n{a,d} 0.4\n{d,e} 0.3\n{a,b} 0.5\n{c,d} 0.4\n"
COMMAND = [sys.executable, "-m", "redtopk"]


def shell(script, example, **keywords):
    """`redtopk` is the command, $1 the patterns and $2 the transactions."""
    script = f'redtopk() {{ "{sys.executable}" -m redtopk "$@"; }}; {script}'
    return subprocess.run(["bash", "-c", script, "-", *example[1::2]], capture_output=True, text=True, **keywords)


def test_files_and_standard_streams(run, example, tmp_path):
    assert run(*example, "-k", 5) == (0, FIVE, "")
    assert run(*example[2:], "-k5", stdin=example[1].read_bytes()) == (0, FIVE, "")
    assert run(*example[:2], "-t", "-", "-k5", stdin=gzip.compress(example[3].read_bytes())) == (0, FIVE, "")
    assert run(*example, "-k5", "-s", " ", "-S", ",", "-o", tmp_path / "out") == (0, "", "")
    assert (tmp_path / "out").read_text() == FIVE


def test_notes_go_to_stderr(run, example):
    status, out, err = run(*example, "-k", 50, "-v")
    assert (status, out.count("\n")) == (0, 10)
    assert all(words in err for words in ("10 baskets, 5 items", "fpgrowth: 10 itemsets", "only 10 candidates"))


def test_help_and_version(run):
    assert "Examples:" in run("--help").out
    assert "Filters:" in run("mine", "--help").out
    assert run("--version").out == f"redtopk {redtopk.__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "Missing option '-t'"),
        ("-i P -t T -k 0", 2, "-k must be"),
        ("-i P -t T -k x", 2, "not a valid integer"),
        ("-i P -t T -k 3 -k 4", 2, "-k is given twice"),
        ("-i P -t T -o out.parquet", 2, "not .parquet"),
        ("-i P -t T --title x", 2, "--title is for a page"),
        ("-i missing -t T --report /proc/page.html", 1, "cannot write /proc/page.html"),
        ("-t -", 2, "only one input can come from standard input"),
        ("-i P -t T -o T", 2, "is also an input"),
        ("-i P -t T --report link", 2, "is also an input"),
        ("-i P -t T -o out --report out", 2, "a file of its own"),
        ("-t T mine", 2, "Options go after"),
        ("-i P -t T --spark local --tids", 2, "--tids does not work with --spark"),
        ("-i P -t missing -o out", 1, "cannot read missing: No such file"),
        ("-i . -t T", 1, "is a folder"),
        ("-t T -o out", 1, "standard input: the file is empty"),
        ("-i P -t T -o out --min-count 9", 1, "no candidates"),
        ("-i P -t T -o nowhere/out", 1, "there is no folder nowhere"),
        ("-i P -t T -o /dev/full", 1, "cannot write /dev/full: No space left"),
    ],
)
def test_failures_are_short_and_lose_nothing(run, example, write, tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)
    files = {"P": example[1].read_bytes(), "T": example[3].read_bytes(), "out": b"kept"}
    for name, content in files.items():
        write(content, name)
    os.symlink("P", "link")
    outcome = run(*arguments.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert cause in outcome.err
    assert {name: (tmp_path / name).read_bytes() for name in files} == files


def test_a_failed_write_leaves_the_old_file(example, tmp_path):
    (tmp_path / "out").write_text("kept")
    done = shell('trap "" XFSZ; ulimit -f 0; redtopk -i "$1" -t "$2" -o out', example, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "redtopk: cannot write out: File too large\n")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "kept")]


def test_a_symlink_and_the_mode_survive(run, example, write, tmp_path):
    write("old", "target").chmod(0o640)
    (tmp_path / "link").symlink_to("target")
    assert run(*example, "-k5", "-o", tmp_path / "link").status == 0
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "target").read_text(), (tmp_path / "target").stat().st_mode & 0o777) == (FIVE, 0o640)


@pytest.mark.parametrize(
    ("script", "out"),
    [
        ('redtopk -i <(cat "$1") -t <(gzip < "$2") -k5 -o /dev/stdout', FIVE),
        ('echo first > log; redtopk -i "$1" -t "$2" -k5 -o /dev/stdout >> log; cat log', "first\n" + FIVE),
        ('mkfifo pipe; cat pipe & redtopk -i "$1" -t "$2" -k5 -o pipe; wait; test -p pipe', FIVE),
        ('redtopk -i "$1" -t "$2" -k5 -o out.gz && zcat out.gz', FIVE),
        (
            'echo "牛乳 a" > t; LC_ALL=C PYTHONUTF8=0 PYTHONCOERCECLOCALE=0 redtopk mine -t t -k1 --measure support',
            "{a,牛乳} 1\n",
        ),
    ],
)
def test_pipes_and_devices(example, tmp_path, script, out):
    done = shell(script, example, cwd=tmp_path, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, out, "")


def test_a_full_disk_behind_stdout(example):
    done = shell('redtopk -i "$1" -t "$2" > /dev/full', example)
    assert (done.returncode, done.stderr) == (1, "redtopk: cannot write the output: No space left on device\n")


def test_a_closed_pipe_ends_quietly(example):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *example], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c(example):
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # a background job ignores it
    with subprocess.Popen([*COMMAND, *example[2:], "-v"], **pipes, **restore) as process:
        process.stderr.readline()  # it has read the transactions, and waits for the patterns
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"redtopk: interrupted\n")


def test_sigterm_leaves_no_temporary_file(example, tmp_path):
    script = "import os, redtopk.cli; os.fsync = lambda _: os.kill(os.getpid(), 15); redtopk.cli.run()"
    assert subprocess.run([sys.executable, "-c", script, *example, "-o", tmp_path / "out"]).returncode == 143
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("redirection", ["2> /dev/full", "2>&-"])
def test_a_failing_stderr_does_not_lose_the_picks(example, redirection):
    done = shell(f'redtopk -i "$1" -t "$2" -k5 -v {redirection}', example)
    assert (done.returncode, done.stdout) == (0, FIVE)


def test_a_terminal_is_told_when_surprise_would_say_more(run, example, monkeypatch):
    assert run(*example, "-k1").err == run(*example, "-k5").err == ""
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdout, "fileno", lambda: 1)
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size((80, 24)))
    scores = b"a,b 9\nd,e 8\nb,c 1\n"
    assert "--measure surprise" in run(*example[2:], "-k2", stdin=scores).err
    assert run(*example, "-k3").err == ""


def test_a_terminal_gets_progress_and_a_table(example):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    streams = {"stdin": subprocess.PIPE, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([*COMMAND, *example[2:]], env=environment, **streams) as process:
        os.close(theirs)
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        screen = b""
        while b"Reading standard input" not in screen:
            screen += os.read(ours, 4096)
        process.stdin.write(example[1].read_bytes())
        process.stdin.close()
        while b"objective" not in screen:
            screen += os.read(ours, 4096)
        watchdog.cancel()
    os.close(ours)
    assert b"covered" in screen


def test_a_plain_run_imports_nothing_heavy(example):
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *example], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"rich", "scipy", "pandas", "polars", "pyarrow", "matplotlib", "jinja2", "pyspark", "xopen"}


def test_a_missing_extra_says_what_to_install(run, example, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for extra, arguments in ("spark", [*example, "--spark", "local"]), ("report", ["measures", "--plot", "m.png"]):
        status, _, err = run(*arguments)
        assert (status, f"pip install '.[{extra}]'" in err) == (1, True)


def test_shell_completion(example):
    script = '_REDTOPK_COMPLETE=bash_complete COMP_WORDS="redtopk mine --measure le" COMP_CWORD=3 redtopk'
    assert shell(script, example).stdout.split() == ["plain,leverage", "plain,least-contradiction"]
