"""Secrets with no prefix, and the code and prose that look like them. A secret stands between « and »."""

import json

import pytest

from redacting import content, dotted, fake, planted, record, redact

SECRETS = [
    # Shell and .env
    "export DB_PASSWORD=«{alnum:16}»",
    "export DB_PASSWORD='«{alnum:6} $x{alnum:6}»' && ./run",
    'API_KEY="«{hex:32}»"',
    "PGPASSWORD=«{alnum:12}» psql -h db",
    "MYSQL_PWD=«{alnum:12}» mysql",
    "USER: admin\nPASS: «Test{hex:4}!»",
    "DB_PASS=«{alnum:5};{alnum:2}&{alnum:1}#{alnum:3}»",
    "ADMIN_PASSWORD=«{lower:9}»",
    "JWT_SECRET=«correct-horse-{lower:7}»",
    "SECRET_KEY_BASE=«{hex:128}»",
    "DJANGO_SECRET_KEY=«{digits:1}{alnum:2}({alnum:20}*{alnum:20}»",
    "APP_KEY=«base64:{base64:43}=»",
    "ACME_KEY=«{alnum:32}»",
    "DEPLOY_TOKEN_STAGING=«{alnum:24}»",
    "GITHUB_TOKEN_ACME=«{hex:40}»",
    "SESSION_TOKEN=«{base64:900}» next",
    "SERVICE_TOKEN=«{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}»",
    "docker run -e REDIS_PASSWORD=«{alnum:20}» redis",
    "ENV API_TOKEN «{alnum:32}»",
    '$env:API_KEY = "«{alnum:30}»"',
    "set -x API_TOKEN «{hex:32}»",
    "PASSWORD=«${alnum:5}7{upper:2}{lower:1}{alnum:9}»",
    "PASSWORD=«pässwörd-{alnum:8}»",
    'PASSWORD="${PASSWORD:-«{alnum:16}»}"',
    # YAML, TOML, INI
    "  password: «{alnum:14}»",
    "  password: «{lower:10}»",
    "  password: «Summer{digits:4}!» # rotate",
    "  password: '«{alnum:4}:{alnum:8}»'",
    "      - POSTGRES_PASSWORD=«{alnum:12}»",
    "    POSTGRES_PASSWORD: «{alpha:18}»",
    "- name: DB_PASSWORD\n  value: «{alnum:14}»\n- name: HOST\n  value: db.internal",
    "api_token: |\n  «{alnum:40}»\nregion: north",
    "client_secret: >-\n  «{alnum:40}»\n  «{alnum:40}»\nregion: north",
    'password = "«{alnum:5} {alnum:3}7x»"',
    'passphrase = "«correct horse battery {lower:6}»"',
    "[default]\naws_secret_access_key = «{base64:40}»\nregion = eu-west-1",
    "aws configure set aws_secret_access_key «{alnum:20}/{base64:19}»",
    "spring.datasource.password=«{alnum:12}»",
    "PrivateKey = «{base64:43}=»",
    'psk="«{alnum:14}»"',
    "requirepass «{alnum:20}»",
    # XML
    "<password>«{alnum:14}»</password>",
    "<ns:ApiKey>«{hex:32}»</ns:ApiKey>",
    '<add key="ClientSecret" value="«{alnum:24}»" />',
    '<user name="tomcat" password="«{alnum:10}»" roles="admin"/>',
    '<property name="db.password">«{alnum:12}»</property>',
    "<key>APIKey</key>\n<string>«{hex:32}»</string>",
    "<password><![CDATA[«{alnum:12}»]]></password>",
    # Source code
    'const apiKey = "«{alnum:32}»";',
    "const token = `«{alnum:32}»`;",
    'apiKey := "«{hex:32}»"',
    'const API_KEY: &str = "«{alnum:32}»";',
    'api_key: str = "«{alnum:32}»"',
    "'password' => '«{alnum:12}»',",
    "define('DB_PASSWORD', '«{alnum:12}»');",
    '#define WIFI_PASSWORD "«{alnum:12}»"',
    'client = Client(api_key="«{alnum:32}»", timeout=3)',
    'connect(host="db", password="«{lower:8}»")',
    'os.environ["SERVICE_TOKEN"] = "«{alnum:28}»"',
    'os.getenv("API_KEY", "«{hex:32}»")',
    'config.setPassword("«{alnum:12}»");',
    'SECRET_KEY = (\n    "«{alnum:50}»"\n)',
    "SECRET_KEY = '«{alnum:8}(#{alnum:8}$%^&*{alnum:8}=+)»'",
    "log(\"it's set\"); password = '«{alnum:5}!{alnum:6}»'",
    '{ name: "API_TOKEN", value: "«{alnum:28}»" }',
    # JSON, in text
    'curl -d \'{"username":"ann","password":"«{alnum:12}»"}\' https://example.com',
    'curl -d "{\\"client_secret\\": \\"«{alnum:24}»\\"}" https://example.com',
    '{"access_token":"«{urlsafe:40}»","token_type":"Bearer","expires_in":3600}',
    '{"env":[{"name":"DB_PASSWORD","value":"«{alnum:14}»"},{"name":"MODE","value":"production"}]}',
    '{"args":["--api-key","«{alnum:32}»","--verbose"]}',
    '{"headers":{"Authorization":["Basic «{base64:28}»"],"X-Api-Key":"«{hex:32}»","Cookie":"sid=«{alnum:32}»"}}',
    '{"auths":{"registry.example.com":{"auth":"«{base64:36}»"}}}',
    '{\n  "user": "ann",\n  "password": "«{alnum:4}\\"{alnum:6}»"\n}',
    '{\n  "name": "DB_PASSWORD",\n  "value": "«{alnum:14}»"\n}',
    # Flags
    "deploy --token «{alnum:30}» --yes",
    "deploy --api-key=«{hex:32}»",
    "deploy --password «{lower:5}7{alnum:6}» --yes",
    "java -Dserver.ssl.key-store-password=«{alnum:12}» -jar app.jar",
    "kubectl create secret generic db --from-literal=password=«{alnum:14}»",
    "mysql -u root -p«{alnum:12}» shop",
    "mysqldump -h db -p'«{alnum:12}»' shop",
    "sshpass -p «{alnum:12}» ssh build",
    "docker login -u ann -p «{alnum:20}» registry.example.com",
    "redis-cli -h cache -a «{alnum:20}» ping",
    "curl -su ann:«{alnum:14}» https://example.com",
    "openssl pkcs12 -in a.p12 -passin pass:«{alnum:12}»",
    # Headers and cookies
    "X-API-Key: «{alnum:32}»",
    "curl -H 'PRIVATE-TOKEN: «{alnum:20}»' https://example.com",
    "> Authorization: token «{hex:40}»",
    "Proxy-Authorization: Basic «{base64:22}==»",
    "authorization: «{alnum:40}»",
    'headers = {"Authorization": "Bearer «{alnum:40}»"}',
    "Set-Cookie: session=«{urlsafe:40}»; Path=/; HttpOnly; Domain=accounts.example.com",
    "Cookie: a=«{hex:32}»; theme=dark; b=«{alnum:26}»",
    "curl -b 'sessionid=«{loweralnum:32}»' https://example.com",
    # URLs and connection strings
    "https://example.com/v1?limit=5&access_token=«{alnum:32}»&page=2",
    "https://example.com/v1?key=«{alnum:32}»#top",
    "https://example.com/login?user=ann&password=«{alnum:4}%21{alnum:6}»",
    "redis://:«{alnum:16}»@cache:6379/0",
    "mongodb+srv://app:«{alnum:4}@{alnum:8}»@cluster.example.net/shop",
    "amqps://app:«a{alnum:8}/{alnum:8}+x»@queue.example.net/shop",
    "jdbc:postgresql://db/shop?user=app&password=«{alnum:14}»&ssl=true",
    "Server=db;User Id=sa;Password=«{alnum:6}!{alnum:6}»;Encrypt=true",
    "Driver={ODBC};Uid=sa;Pwd=«{alnum:12}»;",
    "host=db user=app password=«{alnum:14}» sslmode=require",
    "ALTER ROLE app WITH PASSWORD '«{alnum:12}»';",
    # Credential files
    "machine example.com\n  login ann\n  password «{alnum:14}»\n",
    "machine example.com\nlogin ann\npassword «{lower:12}»\n",
    "//registry.example.com/:_authToken=«{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}»",
    "_auth=«{base64:26}==»",
    "*:5432:*:app:«{alnum:14}»",
    "db.internal:5432:shop:app:«{alnum:12}»\nother:6432:*:ann:«{alnum:12}»",
    "users:\n- name: ann\n  user:\n    token: «{alnum:64}»\n    client-key-data: «{base64:400}»",
    # Prose
    "the password is «{alnum:5}7{alnum:6}», try it",
    "API key: «{hex:32}»",
    "Use token «{hex:40}» for this.",
]

HARMLESS = [
    'password = os.environ["DB_PASSWORD"]',
    "password = getpass.getpass()",
    "self.password = password",
    "def connect(host, password=None, token=DEFAULT_TOKEN):",
    "connect(password=db_password, api_key=self._api_key)",
    "const token = await getAccessTokenSilentlyForCurrentUser();",
    "const apiKey = process.env.OPENAI_API_KEY ?? '';",
    'if api_key == "":',
    'if (token === "punctuation") return',
    "token = tokens[position + 1]",
    "password: string;",
    "password: z.string().min(8),",
    "password: Optional[str] = None",
    "secret: Vec<u8>,",
    "token: AuthenticationToken",
    'print("Password: " + name + "!")',
    'input("Enter password: ") or input("Again: ")',
    '"password": "Enter your password",',
    '"password": "Password",',
    "<input type='password' autocomplete='current-password'>",
    'fields = ("username", "password", "remember_me")',
    "credentials: 'same-origin'",
    'TOKEN="$(cat ~/.token)"',
    "PASSWORD=$DB_PASSWORD",
    "PASSWORD=%DB_PASSWORD%",
    "password: {{ vault_db_password }}",
    "password: !vault |",
    "API_KEY=your_api_key_here",
    "API_KEY=xxxxxxxxxxxxxxxxxxxxxxxx",
    "API_KEY=sk-...",
    "PASSWORD=",
    "PASSWORD_FILE=/run/secrets/db_password",
    "PWD=/srv/app OLDPWD=/srv",
    "token_url = https://example.com/oauth2/token",
    "private_key: ~/.ssh/id_ed25519",
    "secretName: postgres-credentials",
    "secretKeyRef:\n  name: database\n  key: password",
    "max_tokens=4096, pad_token='<|endoftext|>'",
    '"nextPageToken": "{alnum:40}"',
    "cache_key = '{hex:32}'",
    "key: v1-dependencies-{{ checksum 'package-lock.json' }}",
    "public_key = '{base64:43}='",
    "Use the --password option to set one.",
    "mkdir -p build && mysql -p -u root",
    "docker run -p 8080:8080 -u 1000:1000 mysql",
    "https://example.com:8443/users/@ann",
    "git@github.com:example/shop.git",
    "postgres://user:password@localhost/shop",
    "The token is expired. The password is incorrect.",
    "src/app.py:5432:import:name:value",
    "tests pass: 1234",
    "Pass utf8_flag down to the parser, or pass `strict=True`.",
    "#define DEPTH_PASS 0x0B96",
    "PASS: gdb.mi/mi2-var-child.exp: continue to breakpoint",
    "--- PASS: TestParse/empty_input_2 (0.00s)",
    "'Event::Pass' => '1.302133',",
    "my $pwd = $ftp->pwd;",
    'password = ask_password("Password: ")',
    'a fault identified by "jamesh"',
    "passwd: files systemd",
    '"js-tokens": "^4.0.0", "registry-auth-token": "5.0.2-beta.1"',
    "Authorization: Bearer <token>",
    "Authorization: required for all endpoints",
]


@pytest.mark.parametrize("template", SECRETS)
def test_only_the_secret_is_masked(template):
    for seed in range(20):
        text, expected = planted(template, seed)
        assert dotted(redact(text)) == expected
        assert dotted(content(redact(record(text)))) == expected
        assert dotted(json.loads(content(redact(record(json.dumps({"out": text})))))["out"]) == expected


@pytest.mark.parametrize("template", [template for template in SECRETS if "\n" in template])
def test_rows_are_read_through_line_numbers_and_crlf(template):
    def as_read(text):
        return "".join(f"{number:6}\t{row}\r\n" for number, row in enumerate(text.split("\n"), 1))

    text, expected = planted(template)
    assert dotted(content(redact(record(as_read(text))))) == as_read(expected)


@pytest.mark.parametrize("template", HARMLESS)
def test_ordinary_text_is_left(template):
    text = fake(template)
    assert redact(text) == text
    assert redact(record(text)) == record(text)
