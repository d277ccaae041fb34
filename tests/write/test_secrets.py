import random
import string

import pytest

from amem.skills.drafts.compose import writer_evidence
from amem.skills.gate.sources import find_note_secrets
from amem.text.secrets import find_secrets, has_secret, redact
from write.workbench import Bench, everything


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKENS = [
    ("ANTHROPIC_API_KEY", "sk-ant-api03-" + made_up(90)),
    ("OPENAI_API_KEY", "sk-proj-" + made_up(60)),
    ("OPENAI_API_KEY", "sk-" + made_up(48)),
    ("GITHUB_TOKEN", "ghp_" + made_up(36)),
    ("GITHUB_TOKEN", "github_pat_" + made_up(82)),
    ("GITLAB_TOKEN", "glpat-" + made_up(20)),
    ("AWS_ACCESS_KEY_ID", "AKIA" + made_up(16, string.ascii_uppercase)),
    ("GOOGLE_API_KEY", "AIza" + made_up(35)),
    ("HF_TOKEN", "hf_" + made_up(34)),
    ("SLACK_TOKEN", "xoxb-1234-" + made_up(24)),
    ("SLACK_WEBHOOK_URL", "https://hooks.slack.com/services/T01/B02/" + made_up(24)),
    ("STRIPE_SECRET_KEY", "sk_live_" + made_up(24)),
    ("NPM_TOKEN", "npm_" + made_up(36)),
    ("PYPI_TOKEN", "pypi-Ag" + made_up(70)),
    ("JWT", f"eyJ{made_up(20)}.eyJ{made_up(30)}.{made_up(43)}"),
]
PASSWORD = "Tr0mb0ne-v3rt"


@pytest.mark.parametrize(("key", "token"), TOKENS, ids=[key for key, _ in TOKENS])
@pytest.mark.parametrize("frame", ["use {} here", "密钥是{}。", 'x="{}"'])
def test_tokens(key, token, frame):
    assert redact("\n" + frame.format(token)) == "\n" + frame.format(f"$(vault get {key})")
    assert [secret.line for secret in find_secrets("\n" + frame.format(token))] == [2]


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://app:{}@db.test/app",
        "redis://:{}@cache.test",
        "mysql -u root -p{} shop",
        "mysqldump \\\n  -u root -p'{}' shop",
        "tool --password {} --go",
        "tool --db-password={}",
        "curl -u admin:{} https://x.test",
        "sshpass -p {} ssh x",
        "docker login -u me -p {} registry.test",
        "openssl rsa -passin pass:{}",
        "export DB_PASSWORD={}",
        "PGPASSWORD='{}' psql",
        "ENV ADMIN_PASSWORD {}",
        '{{"password": "{}"}}',
        "  password: {}",
        "Server=db;Password={};Port=1",
        "CREATE USER app IDENTIFIED BY '{}';",
        "ALTER ROLE app WITH PASSWORD '{}';",
        "The password is `{}`.",
        "密码：{}",
        "echo 'root:{}' | chpasswd",
    ],
)
def test_passwords_by_their_place(frame):
    redacted = redact(frame.format(PASSWORD))
    before, after = frame.format("\0").split("\0")
    assert redacted.startswith(f"{before}$(vault get ")
    assert redacted.endswith(f"){after}")
    assert PASSWORD not in redacted
    assert not has_secret(redacted)


@pytest.mark.parametrize(
    "frame",
    [
        "aws_secret_access_key = {}",
        "Authorization: Bearer {}",
        "X-Api-Key: {}",
        "https://x.test/?token={}&a=1",
        "--token {}",
    ],
)
def test_random_values_by_their_name(frame):
    value = made_up(40)
    assert [frame.format(value)[secret.start : secret.end] for secret in find_secrets(frame.format(value))] == [value]


@pytest.mark.parametrize("ending", ["\n-----END OPENSSH PRIVATE KEY-----", ""])
def test_a_private_key_goes_whole_and_lines_stay_true(ending):
    text = f"a\n-----BEGIN OPENSSH PRIVATE KEY-----\n{made_up(64)}\n{made_up(63)}{ending}\n\nThen log in."
    redacted = redact(text)
    assert redacted.split() == ["a", "$(vault", "get", "PRIVATE_KEY)", "Then", "log", "in."]
    assert redacted.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "ANTHROPIC_API_KEY=sk-ant-your-key-goes-right-here",
        "export TOKEN=<your-token>",
        "DB_PASSWORD=$DB_PASSWORD",
        "password: ${{ secrets.PASSWORD }}",
        "postgres://user:password@localhost/db",
        "POSTGRES_PASSWORD=changeme",
        "--password=YOUR_PASSWORD",
        "mysql -u root -p shop",
        "docker login --password-stdin",
        "password = os.environ['PASSWORD']",
        "token = response.access_token",
        "password: required",
        "The password is stored in the keychain.",
        "id-token: write",
        "PasswordAuthentication no",
        "https://x.test:8080/@me",
        "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
        "pip install scikit-learn task-runner-for-the-command-line-tools",
        "commit 70b915fb4bc214f9d064179f87671f8a378aa127",
    ],
)
def test_placeholders_and_references_are_no_secrets(text):
    assert not has_secret(text)


def test_a_skill_names_the_place_and_never_the_value(box):
    bench = Bench(box, "restic")
    skill = bench.outline()
    assert list(map(str, find_note_secrets(bench.vault, bench.entries))) == ["Sauvegarder avec restic.md:14"]
    assert "export RESTIC_PASSWORD=$(vault get RESTIC_PASSWORD)" in everything(skill)
    assert PASSWORD not in repr(skill) + repr(writer_evidence(bench.vault, bench.entries, None))
    assert bench.passes(skill)
