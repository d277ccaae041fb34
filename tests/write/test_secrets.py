import random
import string
from pathlib import Path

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
        "mysql\t-p{}",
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
        "htpasswd -b users.txt jo {}",
        "ldapsearch -D cn=admin -w {} -x",
        "smbclient //nas/share -U jo%{}",
        "zip -P {} all.zip notes",
        "redis-cli AUTH {}",
        'ConvertTo-SecureString "{}" -AsPlainText',
        "nmcli dev wifi connect Home password {}",
        'psk="{}"',
        "| Password | {} |",
        "Password:\n{}",
        "Hasło: {}",
        "Mot de passe : {}",
        "SMTP_PASSWORD_LIVE={}",
        "define('DB_PASSWORD', '{}');",
        '<add key="MailPassword" value="{}" />',
        "- name: DB_PASSWORD\n  value: {}",
        "<password>{}</password>",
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
        "PresharedKey = {}",
        "https://files.test/a.tar?sv=2&sig={}&x=1",
        "git clone https://{}@git.test/a",
        "Cookie: session={}",
        "tunnel service install {}",
        "anything login {} --now",
        "tool -x{}",
        "| router | admin | {} |",
        '{{"blob": "{}"}}',
    ],
)
def test_random_values_wherever_they_stand(frame):
    value = made_up(40)
    assert [frame.format(value)[secret.start : secret.end] for secret in find_secrets(frame.format(value))] == [value]


@pytest.mark.parametrize("space", ["", " ", "\t"])
@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("Cookie:{space}session={}", ["SESSION"]),
        ("Set-Cookie:{space}PHPSESSID={}; Path=/", ["PHPSESSID"]),
        ('-H "cookie:{space}theme=dark2026; sessionid={}; connect.sid={}"', ["SESSIONID", "CONNECT_SID"]),
        ("Authorization:{space}Bearer {}", ["AUTHORIZATION"]),
        ("X-Api-Key:{space}{}", ["X_API_KEY"]),
    ],
)
def test_a_short_value_in_a_header_that_logs_in(header, keys, space):
    redacted = redact(header.format(*["hunter22x"] * len(keys), space=space))
    assert redacted == header.format(*(f"$(vault get {key})" for key in keys), space=space)
    assert not has_secret(redacted)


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
        "Cookie:session=test-session",
        "Authorization: Bearer token123",
        "Authorization: Bearer ya29a0afh...",
        "Authorization: Basic base64string",
        "headers: { Authorization: oauth2Header }",
        "tmux has session=build22x",
        "PasswordAuthentication no",
        "https://x.test:8080/@me",
        "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
        "pip install scikit-learn task-runner-for-the-command-line-tools",
        "commit 70b915fb4bc214f9d064179f87671f8a378aa127",
        "helm install app --set auth.existingSecret=app-postgres15-login",
        "secretName: tls-2024-wildcard9",
        "kubectl create secret generic db-login-v2",
        f"ssh-ed25519 AAAAC3{made_up(60)} jo@laptop",
        f"PublicKey = {made_up(43)}=",
        f'"integrity": "sha512-{made_up(86)}=="',
        f"folder_id: {made_up(33)}",
        f"https://docs.test/d/{made_up(44)}/edit",
        f"![chart](https://img.test/a.png?token={made_up(30)})",
        f"Source: [[Talk {made_up(16)} (notes)]] L1",
        f"-----BEGIN CERTIFICATE-----\n{made_up(64)}\n{made_up(63)}\n{made_up(20)}\n-----END CERTIFICATE-----",
        "db.password=\ndb.dialect=org.Postgres15Dialect",
        "password:\n  minimum8: true",
        f'"groupIds": [\n\t"{made_up(21)}"\n]',
        "errors.password = 'Password is required'",
        "ollama run Qwen3-235B-A22B",
        "const x = getElementByIdOrNull2(HTMLInputElement)",
    ],
)
def test_placeholders_and_references_are_no_secrets(text):
    assert not has_secret(text)


def test_nearly_every_random_value_is_found_without_a_name():
    rng = random.Random(0)
    values = ["".join(rng.choices(string.ascii_letters + string.digits, k=24)) for _ in range(500)]
    assert sum(has_secret(f"tool join {value}") for value in values) >= 475


@pytest.mark.parametrize("value", ["Ohm4eFakeiX7ooz9Yai", "%w8Rt3nQz5", "Jp4x(7vB!n2Kd", "$q9Lm2Xv7Tz"])
def test_a_password_may_look_like_a_placeholder_or_code(value):
    assert redact(f"password: {value}\nPASS='{value}'") == "password: $(vault get PASSWORD)\nPASS='$(vault get PASS)'"


def test_the_owner_clears_a_false_alarm(box):
    value, other = made_up(24), made_up(25)
    text = (
        f"# Flash\n\n1. Select:\n\n```sh\nboard select {value} {other}\n```\n\n2. Write:\n\n```sh\nboard write\n```\n"
    )
    note = box.write("Flash.md", text)
    draft = Path(box.json("compile-skill", "Flash.md", "--recurring", "--procedure", "--draft")["path"])
    assert value not in draft.read_text()
    places = [secret["place"] for secret in box.json("secrets", "list")["secrets"]]
    assert places == ["Flash.md:6:14", "Flash.md:6:39"]
    assert "Flash.md:6:39" in box.run("secrets", "clear", "Flash.md:6", code=1).stderr
    box.run("secrets", "clear", places[0])
    assert value in draft.read_text()
    assert other not in draft.read_text()
    assert note.read_text() == text
    assert value not in (box.home / "false-alarms.json").read_text()
    box.run("secrets", "clear", places[0], "--undo")
    assert value not in draft.read_text()


def test_a_skill_names_the_place_and_never_the_value(box):
    bench = Bench(box, "restic")
    skill = bench.outline()
    assert list(map(str, find_note_secrets(bench.vault, bench.entries))) == ["Sauvegarder avec restic.md:14"]
    assert "export RESTIC_PASSWORD=$(vault get RESTIC_PASSWORD)" in everything(skill)
    assert PASSWORD not in repr(skill) + repr(writer_evidence(bench.vault, bench.entries, None))
    assert bench.passes(skill)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("{}%3D&token_type=bearer&state=", "$(vault get SECRET)&token_type=bearer&state="),
        ("/#access_token={}&token_type=bearer", "/#access_token=$(vault get ACCESS_TOKEN)&token_type=bearer"),
        ("/#code=k3Wm\\\n{}", "/#code=$(vault get SECRET)\\\n$(vault get SECRET)"),
        ("{}&wq=", "$(vault get SECRET)"),
        ("#password={}&wq=7", "#password=$(vault get PASSWORD)"),
    ],
)
def test_a_value_ends_at_the_next_name_only_in_a_query(text, left):
    assert redact(text.format("Qv7ZkxR2" + "mWp9TbLc4Hy")) == left
