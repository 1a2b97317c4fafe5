import random
import string
import time

import pytest

from nightfold.memory.entries import fingerprint
from nightfold.memory.secrets import mask, secrets_in

HEX, CAPITALS = "0123456789abcdef", string.ascii_uppercase + "234567"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(length + 1000 * seed).choices(alphabet, k=length))


KEYS = [
    ("Anthropic API key", "sk-" + "ant-api03-" + noise(93) + "AA"),
    ("OpenAI API key", "sk-" + "proj-" + noise(120)),
    ("OpenAI API key", "sk-" + noise(48)),
    ("OpenRouter API key", "sk-" + "or-v1-" + noise(64, HEX)),
    ("API key", "sk-" + noise(32, HEX)),
    ("Google API key", "AI" + "za" + noise(35)),
    ("Hugging Face token", "hf" + "_" + noise(34, string.ascii_letters)),
    ("GitHub token", "gh" + "p_" + noise(36)),
    ("GitHub token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "gl" + "pat-" + noise(20)),
    ("AWS access key", "AK" + "IA" + noise(16, CAPITALS)),
    ("Slack token", "xo" + "xb-" + noise(12, string.digits) + "-" + noise(24)),
    ("Stripe key", "sk" + "_live_" + noise(24)),
    ("npm token", "npm" + "_" + noise(36)),
    ("PyPI token", "pypi" + "-AgEIcHlwaS5vcmc" + noise(90)),
    ("SendGrid API key", "SG" + "." + noise(22) + "." + noise(43)),
    ("Telegram bot token", noise(10, string.digits) + ":AA" + noise(33)),
    ("Discord bot token", "M" + noise(25) + "." + noise(6) + "." + noise(38)),
    ("Groq API key", "gsk" + "_" + noise(52)),
    ("xAI API key", "xai" + "-" + noise(80)),
    ("JSON Web Token", "ey" + "J" + noise(30) + ".ey" + noise(60) + "." + noise(43)),
]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
BODY = [noise(64, seed=1), noise(64, seed=2), noise(10) + "=="]


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
@pytest.mark.parametrize("around", ["Use {}.\r\n", "用{}登录", r'"a\n{}\n"', "API_KEY={}"])
def test_a_providers_key_is_named_and_only_it_is_masked(kind, key, around):
    text = around.format(key)
    [secret] = secrets_in(text)
    assert (secret.kind, secret.id) == (kind, fingerprint(key))
    assert mask(text) == around.format("[REDACTED]")


@pytest.mark.parametrize(
    ("around", "value"),
    [
        ("postgres://shop:{}@db.internal:5432/shop", "plum-otter"),
        ("redis://:{}@cache", "k@" + noise(9)),
        ("DB_PASSWORD={}\n", noise(10) + "7x!"),
        ("**Password:** `{}`", noise(14)),
        ("The deploy token is {}.", noise(32, HEX)),
        ('{{"apiKey": "{}"}}', noise(28)),
        ("https://shop.test/?api_key={}&page=2", noise(28)),
        ("aws_secret_access_key = {}", noise(19) + "/" + noise(20)),
        ("Authorization: Bearer {}", noise(40)),
        ("数据库密码：{}。", noise(10) + "7x"),
        ("https://hooks.slack" + ".com/services/{}", "T0AB12CD3/B0EF45GH6/" + noise(24)),
        ("password={0} and later just {0}", noise(14)),
    ],
)
def test_a_value_is_secret_by_where_it_stands(around, value):
    assert mask(around.format(value)) == around.format("[REDACTED]")


@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", "\n    ", "\n> ", r"\n", " "])
@pytest.mark.parametrize("lines", [[*BODY, END], BODY, BODY[:1]], ids=["whole", "no-end", "cut"])
def test_a_private_key_goes_whole_however_it_is_laid_out(between, lines):
    text = "Key: " + between.join([BEGIN, *lines]) + "\n\nAsk before use.\n"
    assert mask(text) == "Key: [REDACTED]\n\nAsk before use.\n"


def test_a_key_keeps_its_id_when_it_is_indented():
    one, other = (secrets_in(between.join([BEGIN, *BODY, END])) for between in ("\n", "\r\n  "))
    assert one[0].id == other[0].id


def test_only_the_chosen_secrets_are_masked():
    one, other = KEYS[0][1], KEYS[1][1]
    assert mask(f"{one} {other} {one}", [fingerprint(one)]) == f"[REDACTED] {other} [REDACTED]"


@pytest.mark.parametrize(
    "text",
    [
        "Keys start with sk-ant-... or sk-" + "x" * 48,
        "AK" + "IAIOSFODNN7" + "EXAMPLE",
        "token: <token>, API_KEY=${API_KEY}, secret=your-key-here",
        "postgres://user:password@localhost and postgres://shop:shop@db",
        "https://ci:${CI_TOKEN}@git.test and http://localhost:3000/@scope",
        "api_key = settings.STRIPE_API_KEY_V2; password = hashedPassword2",
        "Fixed the token in " + noise(40, HEX),
        "cache key: " + noise(40, HEX),
        "token: 3f2b8c1e-9a4d-4e7f-b1c2-5d6e7f8a9b0c",
        "integrity sha512-" + noise(86),
        "Branch task-" + noise(30) + " and sk-learn-pipeline-refactoring-notes",
        f"{BEGIN}\n...\n{END}",
        "The password is case-sensitive. Bearer authentication-scheme",
        "password=[REDACTED] https://shop:[REDACTED]@db",
    ],
)
def test_what_only_looks_like_a_secret_raises_nothing(text):
    assert secrets_in(text) == []


@pytest.mark.parametrize("unit", ["sk-", "eyJ-", "://a:", "token=", BEGIN, "A"])
def test_repetitive_text_does_not_stall_the_scanner(unit):
    start = time.process_time()
    secrets_in(unit * 20_000)
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    "command",
    [
        "`mysql -u root -p{}`",
        "mysqldump -h db \\\n  -p'{}' shop",
        "Run deploy --password {}.",
        "wget --http-password {} host",
        "curl -s -u ana:{} https://shop.test",
        'curl --user "ana:{}" https://shop.test',
        "sshpass -p {} ssh -p 220022 host",
        "redis-cli -h cache -a {} ping",
    ],
)
@pytest.mark.parametrize("password", [noise(12), "walrus77"])
def test_a_password_on_a_command_line_is_masked(command, password):
    assert mask(command.format(password)) == command.format("[REDACTED]")


@pytest.mark.parametrize(
    "text",
    [
        "mysql -u root -p shop_2026",
        "mysql -P33060 -p$DB_PASSWORD",
        "docker run --name mysql -p3306:3306 image",
        "The --password option is deprecated; use --password-stdin.",
        "curl -u user:password https://shop.test",
        "sshpass -f key ssh -p 220022 host",
        "mkdir -p build2026",
    ],
)
def test_a_command_without_a_password_raises_nothing(text):
    assert secrets_in(text) == []
