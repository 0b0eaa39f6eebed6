"""Throw-away PostgreSQL and MariaDB servers, which listen only on a Unix socket in their own folder."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import closing, contextmanager
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers import need

USER = "nobody" if os.geteuid() == 0 else None  # neither server runs as root


@contextmanager
def _folder():
    """Not pytest's, which only its owner may enter, and whose path is too long for a socket."""
    with TemporaryDirectory(prefix="sql") as folder:
        if USER:
            shutil.chown(folder, USER)
        yield folder


@contextmanager
def _serving(command, folder, connect, not_ready, stop):
    log = Path(folder, "log")
    with log.open("w") as file, subprocess.Popen(command, user=USER, cwd=folder, stdout=file, stderr=file) as server:
        try:
            deadline, connection = time.monotonic() + 60, None
            while connection is None:
                try:
                    connection = connect()
                except not_ready:
                    assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)
            with closing(connection):
                yield connection
        finally:
            server.send_signal(stop)


@contextmanager
def postgres():
    initdb = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    need(initdb and find_spec("psycopg"), "PostgreSQL and psycopg")
    import psycopg

    with _folder() as folder:
        data = f"{folder}/data"
        settings = ["--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale"]
        subprocess.run([initdb, *settings, data], user=USER, cwd=folder, check=True, capture_output=True)
        command = [Path(initdb).resolve().with_name("postgres"), "-D", data, "-k", folder, "-h", "", "-F"]

        def connect():
            return psycopg.connect(host=folder, port=5432, user="test", dbname="postgres", autocommit=True)

        with _serving([*command, "-p", "5432"], folder, connect, psycopg.OperationalError, signal.SIGINT) as connection:
            yield connection


@contextmanager
def mariadb():
    program = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    need(program and find_spec("pymysql"), "MariaDB and PyMySQL")
    import pymysql

    with _folder() as folder:
        command = [program, "--no-defaults", f"--datadir={folder}", f"--socket={folder}/socket", "--skip-networking"]
        command += ["--skip-grant-tables", "--skip-innodb", "--default-storage-engine=MyISAM", "--skip-sync-frm"]

        def connect():
            return pymysql.connect(unix_socket=f"{folder}/socket", user="test", autocommit=True)

        with _serving(command, folder, connect, pymysql.OperationalError, signal.SIGTERM) as connection:
            connection.query("CREATE DATABASE picks COLLATE utf8mb4_unicode_ci")  # blind to letter case and accents
            connection.query("SET sql_mode = 'TRADITIONAL,ONLY_FULL_GROUP_BY'")
            connection.select_db("picks")
            yield connection
