import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.intake import secret_words
from honcho_memory.helpers.intake.redaction import PatternTooSlow, redact
from honcho_memory.helpers.services.doctor import remove_secrets

# Put together here, so that no scanner takes this file for a leak.
TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6"
BEGIN, END = "-----BEGIN RSA " + "PRIVATE KEY-----", "-----END RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "prefix",
    [
        "sk-",
        "sk-ant-api03-",
        "sk-or-v1-",
        "sk_live_",
        "ghp_",
        "github_pat_",
        "glpat-",
        "xoxb-",
        "hf_",
        "hch-v2-",
        "AIza",
    ],
)
def test_provider_keys(prefix):
    assert redact(f"use {prefix}{TAIL}, please", {}) == "use [redacted], please"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AKIA" + "IOSFODNN7EXAMPLE is it", "[redacted] is it"),
        (f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}", "[redacted]"),
        (f"/bot123456789:AA{TAIL}/send", "/[redacted]/send"),
        (f"Authorization: Bearer {TAIL}", "Authorization: Bearer [redacted]"),
        ("authorization: Basic dXNlcjpwYXNzd29yZA==", "authorization: Basic [redacted]"),
        (f"a\n{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{TAIL}\nab==\n{END}\nb", "a\n[redacted]\nb"),
        (f"{BEGIN}\n{TAIL}\n{TAIL}\nthen it was cut off", "[redacted]\nthen it was cut off"),
        ("postgres://app:p@ss:w0rd@db:5432/x", "postgres://app:[redacted]@db:5432/x"),
        ("redis://:hunter@cache", "redis://:[redacted]@cache"),
        ("DB_PASSWORD=hunter", "DB_PASSWORD=[redacted]"),
        ("DB_PASS=1234", "DB_PASS=[redacted]"),
        ("password: swordfish", "password: [redacted]"),
        ("**Password:** $ecr3t(1)x", "**Password:** [redacted]"),
        ('{"password": "correct horse battery", "user": "ada"}', '{"password": "[redacted]", "user": "ada"}'),
        ("export AWS_SECRET_ACCESS_KEY='wJalr/K7MDENG+bPxRfi'", "export AWS_SECRET_ACCESS_KEY='[redacted]'"),
        ("api_key: 0123456789abcdef", "api_key: [redacted]"),
        ("?access_token=abc123def456&page=2", "?access_token=[redacted]&page=2"),
        ("mysql --password hunter -h db", "mysql --password [redacted] -h db"),
        ("My password is hunter2, remember it", "My password is [redacted], remember it"),
        ("my password is swordfish.", "my password is [redacted]."),
        ("token=" + "x1" * 400 + " end", "token=[redacted] end"),
        ("pay with 4111 1111 1111 1111.", "pay with [redacted]."),
        ("4111-1111-1111-1111 or 378282246310005", "[redacted] or [redacted]"),
        ("a <private>b <PRIVATE>c</private> d</private> e", "a [private] e"),
        (f"AZURE_OPENAI_KEY={TAIL}", "AZURE_OPENAI_KEY=[redacted]"),
        (f"AccountName=x;AccountKey={TAIL}==;", "AccountName=x;AccountKey=[redacted];"),
        (
            f"SECRET_KEY_BASE={TAIL} GITHUB_TOKEN_2={TAIL}",
            "SECRET_KEY_BASE=[redacted] GITHUB_TOKEN_2=[redacted]",
        ),
        ("DB_PASSWORD_PROD=Hunter2x", "DB_PASSWORD_PROD=[redacted]"),
        ("user: admin\npass: Hunter2x", "user: admin\npass: [redacted]"),
        ("<password>Hunter2x</password>", "<password>[redacted]</password>"),
        ("Password:\nHunter2x", "Password:\n[redacted]"),
        ("password: correct horse battery staple", "password: [redacted]"),
        ("İ my password for the NAS is Hunter2x", "İ my password for the NAS is [redacted]"),
        ("my password is sunshine and user is bob", "my password is [redacted] and user is bob"),
        ("curl -s -u admin:Hunter2x https://x.test", "curl -s -u admin:[redacted] https://x.test"),
        (
            "mysql -uroot -pHunter2x db; sshpass -p Hunter2x ssh",
            "mysql -uroot -p[redacted] db; sshpass -p [redacted] ssh",
        ),
        ("a <private>never closed", "a [private]"),
    ],
)
def test_secrets_go(text, expected):
    assert redact(text, {}) == expected
    assert redact(expected, {}) == expected


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens=64",
        "max_tokens: 4096000000, token_count=12345678, token=64",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000 and 41111111-1111-1111-1111-111111111111",
        "order 4111 1111 1111 1112, at 1772442900000, or 20260302091507",
        "The password is wrong. The password is stored in the vault. Password: see the vault",
        "password = os.environ['DB_PASSWORD']; token = get_token(); api_key=$API_KEY; secret: ${SECRET}",
        "def login(password: str, token: str | None = None)",
        "if password == expected:",
        "https://example.com:8080/a@b and git@github.com:org/repo.git",
        "task-management-system-for-everyone, sk-learn-is-a-library-name",
        "the bearer of-bad-news-today; a secret ingredient; the primary key: customer_id",
        "PWD=/home/ada/proj2 PASSWORD_FILE=run2 PASSWORD_MIN_LENGTH=12",
        "Use the --token flag to log in; the --password option is deprecated",
        "my password is in 1Password. The password is 12 characters long. Forgot password: click the link",
        "The API key is OPENAI_API_KEY_STAGING",
        "pad_token=tokenizer.eos_token, access_token=access_token, first_pass=True, test_pass: 14",
        "def login(user, password: SecretStr):",
        "http://localhost:3000?email=a@b.c and mysql -p db",
        "cache_key=9fceb02d0ae598e95dc970b74767f19372d61af8",
        'credentials: "same-origin"',
        "PASSWORD=§§secret(DB_PASSWORD)",
    ],
)
def test_harmless_text_stays(text):
    assert redact(text, {}) == text


def test_the_hosts_secrets_become_its_aliases_the_longest_first():
    secrets = {"SHORT": "cret", "LONG": "top-secret-value", "TINY": "a"}
    assert redact("a top-secret-value, cret", secrets) == "a §§secret(LONG), §§secret(SHORT)"


def test_the_users_own_patterns():
    assert redact("patient PT-20417 is here", {}, [r"PT-\d+", "z*"]) == "patient [redacted] is here"


def test_a_runaway_pattern_is_stopped_and_named():
    with pytest.raises(PatternTooSlow, match="Line 2"):
        redact("a" * 200 + "!", {}, ["fine", r"(a|aa)+$"])


@given(st.text(), st.text())
def test_a_key_goes_whatever_surrounds_it(before, after):
    assert TAIL not in redact(f"{before} ghp_{TAIL} {after}", {})


def test_a_key_reaches_neither_the_store_nor_honcho_from_any_kind_of_entry(rig, honcho):
    key = f"sk-{TAIL}"
    rig.connect(honcho, debug=True)
    rig.say("x " * 12_495 + f"{key}\nmax_tokens=64")
    rig.say(f"I will use {key}.", role="assistant")
    rig.tool("remember", {"text": f"The key is {key}"})
    for tool in ("search", "chat"):
        rig.tool(tool, {"query": f"where is {key} used?"})
    rig.recall(f"where is {key} used?")
    rig.sync()

    assert not rig.holds_bytes(TAIL[:8])
    assert not honcho.saw(TAIL[:8])
    assert honcho.saw("max_tokens=64")


@pytest.mark.parametrize("name", ["tuning.txt", "later.txt"])
def test_the_labelled_lines(name):
    kept, damaged, secrets, harmless = runpy.run_path(str(PLUGIN_DIR / "benchmarks/redaction_quality.py"))[
        "score"
    ](name)
    assert len(kept) <= 0.1 * secrets, kept
    assert len(damaged) <= 0.05 * harmless, damaged


def test_the_doctor_finds_and_removes_secrets_that_were_stored(rig, cli):
    rig.store("message", "the router's password is now Tr0ub4dor&3, by the way")
    rig.store("message", "The password is sent over TLS")

    found = cli("--data", rig.data, "doctor")
    assert (found.status, "1 entry stored with what looks like a secret" in found.out) == (1, True)
    assert "Tr0ub" not in found.out

    assert cli("--data", rig.data, "doctor", "--remove-secrets").status == 0
    assert rig.texts() == [
        "the router's password is now [redacted], by the way",
        "The password is sent over TLS",
    ]
    assert not rig.holds_bytes("Tr0ub4dor")


def test_a_secret_leaves_a_message_and_the_note_that_was_made_of_it(rig):
    said = rig.store("message", "The vault is called Quokka")
    rig.store("note", "Their vault is called Quokka.", sources=[said.key])
    rig.configure(redact_patterns=["Quokka"])

    assert remove_secrets(rig.memory) == 2
    assert rig.texts() == ["The vault is called [redacted]"]
    assert not rig.holds_bytes("Quokka")


@pytest.mark.parametrize("text", ["The login fails - renew the ticket", "Quokka fails - renew the ticket"])
def test_a_secret_leaves_the_error_of_a_solution(rig, text):
    solution = rig.store("lesson", text, drawn="solution", error="denied for Quokka", varies=["Quokka"])
    rig.memory.backups.make()
    rig.configure(redact_patterns=["Quokka"])

    assert remove_secrets(rig.memory) == 1
    assert rig.data_of(solution)["error"] == "denied for [redacted]"
    assert not rig.holds_bytes("Quokka")


def test_a_long_secret_goes_whole_though_only_its_start_is_read(mocker):
    judged = mocker.spy(secret_words, "_trimmed")
    assert redact(f"token={'aB3xQ9zK7mW2' * 200}&page=2", {}) == "token=[redacted]&page=2"
    redact("token=f(" * 500, {})
    assert max(call.args[2] - call.args[1] for call in judged.call_args_list) == 300


@pytest.mark.parametrize("words", range(0, 400, 7))
def test_a_password_is_found_wherever_it_stands_among_plain_cues(words):
    plain = "password " * words + "and so on\n"
    assert "Tr0ub4dor" not in redact(f"{plain}my password, by the way, Tr0ub4dor&3\n{plain}", {})
