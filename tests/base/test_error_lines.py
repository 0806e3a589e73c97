import random

import pytest

from honcho_memory.helpers.base.error_lines import KnownError, Output

# Each case is a known line, a tilde, and a line of a later output.
SAME = r"""
ModuleNotFoundError: No module named 'yaml' ~ E   ModuleNotFoundError: No module named 'yaml'
E   KeyError: 'region' ~ web_1  | KeyError: 'region'
FAILED tests/test_a.py::test_x - KeyError: 'region' ~ KeyError: 'region'
bash: line 1: jq: command not found ~ ./ci/run.sh: line 14: jq: command not found
/bin/sh: 1: vite: not found ~ sh: 12: vite: not found
npm ERR! Missing script: "build" ~ npm error Missing script: "build"
sqlite3.OperationalError: no such table: users ~ Error: in prepare, no such table: users
bash: ./deploy.sh: Permission denied ~ bash: line 1: bin/backup.sh: Permission denied
Error: listen EADDRINUSE: address already in use :::3000
 ~ Error: listen EADDRINUSE: address already in use 127.0.0.1:404
fatal: detected dubious ownership in repository at '/a/shop'
 ~ fatal: detected dubious ownership in repository at 'C:/Users/x/my.blog'
FileNotFoundError: [Errno 2] No such file or directory: '/a/2026/cfg.yaml'
 ~ FileNotFoundError: [Errno 2] No such file or directory: 'cfg.yaml'
Cannot find package 'zod' imported from /a/index.js ~ Cannot find package 'zod' imported from /b/lib/db.mjs
src/a.ts(3,7): error TS2304: Cannot find name 'process'.
 ~ lib/b.tsx(41,1): error TS2304: Cannot find name 'process'.
main.c:(.text+0x1f): undefined reference to `sqrt' ~ /usr/bin/ld: curve.c:7: undefined reference to `sqrt'
Mon Mar  2 10:01:02 2026 job 3f2a9c1 lost its lease after 30s
 ~ Fri Jul 10 23:59:00 2026 job 0b77e4d2c lost its lease after 1.5s
pod web-7d9f8c6b5-xkqzj was evicted: low on memory ~ pod web-5c6b7d8f9-a2b4c was evicted: low on memory
request 123e4567-e89b-12d3-a456-426614174000 exceeded the quota
 ~ request f47ac10b-58cc-4372-a567-0e02b2c3d479 exceeded the quota
dial tcp [::1]:5432: connect: connection refused ~ dial tcp 10.0.0.7:6543: connect: connection refused
go.mod requires go >= 1.22 (running go 1.21.4) ~ go: go.mod requires go >= 1.23.1 (running go 1.20)
./app: error while loading shared libraries: libz.so.1: cannot open shared object file: No such file
 ~ /opt/b: error while loading shared libraries: libz.so.1: cannot open shared object file: No such file
psql: error: password [redacted] was refused for user "app"
 ~ psql: error: password hunter was refused for user "app"
FEHLER: Relation »kunden« existiert nicht ~ psql:a.sql:3: FEHLER:  Relation »kunden« existiert nicht
错误：无法连接到端口 8080 的服务器 ~ 错误：无法连接到端口 9090 的服务器
ValueError: the pool is closed for good and cannot be reop…
 ~ ValueError: the pool is closed for good and cannot be reopened
TypeError: fetch failed ~ {"stderr": "trace\nTypeError: fetch failed\n    at main"}
error: failed to push some refs to '../remote.git' ~ error: failed to push some refs to 'example.com:me/x'
Permissions 0644 for '/a/.ssh/id_rsa' are too open. ~ Permissions 0664 for 'deploy_key' are too open.
OSError: [Errno 98] Address already in use ~ OSError: [Errno 48] Address already in use
Segmentation fault (core dumped) ~ Segmentation fault (core dumped)
"""
DIFFERENT = r"""
No module named 'yaml' ~ No module named 'yaml.cyaml'
ModuleNotFoundError: No module named 'psycopg2' ~ ModuleNotFoundError: No module named 'psycopg'
KeyError: 'user' ~ KeyError: 'user id'
KeyError: 'user' ~ ValueError: 'user'
bash: npm: command not found ~ bash: pnpm: command not found
sh: 1: bash: not found ~ sh: 1: jq: not found
Error: not found ~ sh: 1: jq: not found
bash: 7z: command not found ~ bash: jq: command not found
make: *** No rule to make target 'util.o'.  Stop. ~ make: *** No rule to make target 'net.o'.  Stop.
TemplateNotFound: index.html ~ TemplateNotFound: login.html
ImportError: libGL.so.1: cannot open shared object file: No such file
 ~ ImportError: libgomp.so.1: cannot open shared object file: No such file
Killed ~ the old worker was killed
cat: a.csv: No such file or directory ~ cat: b.csv: No such file or directory
bash: ./deploy.sh: Permission denied ~ bash: /etc/hosts: Permission denied
bash: ./deploy.sh: Permission denied ~ git@example.com: Permission denied (publickey).
./a: error while loading shared libraries: libz.so.1: cannot open shared object file: No such file
 ~ ./a: error while loading shared libraries: libGL.so.1: cannot open shared object file: No such file
a.c:1:10: fatal error: zlib.h: No such file or directory
 ~ a.c:1:10: fatal error: png.h: No such file or directory
Error: Cannot find module 'lodash/fp' ~ Error: Cannot find module 'ramda/fp'
no required module provides package example.com/a/log ~ no required module provides package example.com/a/mux
UNIQUE constraint failed: users.id ~ UNIQUE constraint failed: orders.id
curl: (22) The requested URL returned error: 401 ~ curl: (22) The requested URL returned error: 500
the container exited with code 137 ~ the container exited with code 1
AssertionError: assert 3 == 4 ~ AssertionError: assert 0 == 1
ValueError: the region is not set ~     raise ValueError("the region is not set")
error: the region is not set ~ warning: the region is not set
错误：无法连接到服务器 ~ 错误：找不到文件
12:00:01 /a/b.py ~ 12:00:01 /a/b.py
"""


def cases(text):
    return [line.split(" ~ ") for line in text.strip().replace("\n ~", " ~").split("\n")]


@pytest.mark.parametrize(("known", "line"), cases(SAME))
def test_an_error_is_known_in_another_form(known, line):
    assert KnownError(known).is_in(f"starting\r\n\x1b[31m{line}\x1b[0m\r\ndone")


@pytest.mark.parametrize(("known", "line"), cases(DIFFERENT))
def test_an_error_that_shares_words_is_another(known, line):
    assert not KnownError(known).is_in(line)


def test_a_name_may_vary_only_where_that_is_said_and_enough_is_left():
    line, other = "fatal: The current branch feature/rss has no upstream branch.", "fix-search"
    assert not KnownError(line).is_in(line.replace("feature/rss", other))
    assert KnownError(line, ["feature/rss"]).is_in(line.replace("feature/rss", other))
    assert not KnownError("KeyError: 'region'", ["region"]).is_in("KeyError: 'token'")
    assert not KnownError("ImportError: No module named 'yaml'", ["yaml"]).is_in(
        "ImportError: No module named 'lxml'"
    )
    assert KnownError("a.c:(.text+0x2): bad reloc in x", ["a.c"]).is_in("b.c:(.text+0x31): bad reloc in x")
    assert not KnownError(line, [line]).is_in("fatal: not a repository")


def test_only_the_ends_of_a_huge_output_are_read():
    known, filler = KnownError("KeyError: 'region'"), "ok\n" * 400_000
    assert known.is_in(f"{filler}KeyError: 'region'\n")
    assert known.is_in(f"KeyError: 'region'\n{filler}")
    assert len(Output(filler).text) < 25_000


def test_any_text_is_safe_and_a_line_with_words_matches_itself():
    chance, pieces = random.Random(1), [*"\0\ud800\\/.:()[]'\"*+?$^|… 1é\x1b", "[redacted]", "error", "a.py"]
    for _ in range(2_000):
        junk = "".join(chance.choices(pieces, k=chance.randrange(12)))
        KnownError(junk, [junk[:2]]).is_in(junk * 3)
        line = f"the widget has no sprocket {junk} left"
        assert KnownError(line).is_in(line), line
