"""The commands and functions that take a secret with no telling name beside it.

Both a reader and its cues are made from these tables. A name that serves as a cue must suit RE2 and raw JSON too.
"""

from __future__ import annotations

from ..names import PASSWORD, SECRET, TOKEN
from ..styles import ARGUMENT, LITERAL, LOOSE

_GAP = r"""(?:["'], ?|[ =]+)"""  # also between the strings of an argument list
_USER = r"""(?:["'], ?| )["']?[\w.@-]+:"""
_USER_CUE = r"""(?: (?:-u|--user) |-u\\*["'], ?)(?:\\*["'])?[\w.@-]+:"""
_KEY_AS_USER = r""" ["']?(?=[\w.-]*[0-9])[\w.-]{20,}:(?:[xX]|api_token|x-oauth-basic)?(?![^\s"'])"""
_WORD = r"""[ ]+(?:"[^"]*"|'[^']*'|[^\s-]\S*)"""
_OPTIONS = r"(?:[ ]+-\S+)*"
_SECRET_MEMBER = r"""[= ]["']?(?![\w-]*(?i:user|name|host|port|url))[\w.-]+="""
_GEM_SERVER = r" +(?!gem\.|build\.|local\.)[a-z-]+(?:\.[a-z-]+)*\.[a-z]{2,4}/? +(?:[\w.@-]+:)?"
_TELLING_NAME = "(?i:password|secret|token|api_?key)"
_AFTER_ANY_USER = r"\A(?: \w+(?= [^\s#]))? "  # Redis's AUTH may name one first
_ORACLE_LOGIN = r"""\A(?: -\w)? ["']?\w+/(?:([^\s"'\0]+)(?=@))?"""


class Command:
    def __init__(self, program: str, lead: str, style: str = ARGUMENT, cue: str = "") -> None:
        """Describes where a program takes its secret.

        lead: what stands just before the secret among the arguments. If a group of it matches, that is the secret.
        cue: only for a program that looks around itself, or that no space follows.
        """
        self.program, self.lead, self.style, self.cue = program, lead, style, cue or f"(?:{program}) "


def _flag(flags: str, gap: str = _GAP) -> str:
    return rf"""[ \t"'](?:{flags}){gap}"""


def _after(count: int) -> str:
    return rf"\A{_WORD * count} +"


# Prose and code are full of these names, so their cue waits for a flag. Each has its flags and what follows one.
COMMON = (
    (r"(?:mysql|mariadb)[\w-]*|7za?|(?:un)?rar", "-p", ""),
    (r"""mongo\w*|cqlsh|(?:docker|podman)[\\"', \[]+login|(?:az|oc|cf|registry) login""", "-p", _GAP + "?"),
    ("(?:redis|valkey)-cli", "-a", _GAP),
    ("sqlcmd|bcp|(?:un)?zip|ipmitool|mosquitto_(?:[ps]ub|rr|ctrl)", "-P", _GAP + "?"),
    (r"ldap\w+|add-(?:generic|internet)-password", "-w", _GAP),
    ("ssh-keygen", "-[NP]", _GAP),
    ("openssl", "-[kK]|-pass", rf"""(?:(?<=[kK]){_GAP}|\w* ["']?pass:)"""),
    ("smbclient|samba-tool|rpcclient", "-U", r""" ?["']?[\w\\/.@-]+%"""),
)
RARE = (
    Command("mysqladmin", _flag("password") + "|" + _flag("-p", ""), LITERAL),
    Command("sshpass", r"""\A["', ]*""" + _flag("-p", _GAP + "?"), LITERAL, cue="sshpass"),
    Command("lftp", _flag("-u", r""" ["']?[\w.@-]+,"""), LITERAL),
    Command("[xw]?freerdp", _flag("/p:", ""), LITERAL, cue="freerdp"),
    Command("wifi connect", _flag("password"), LITERAL),
    Command("create secret", _flag("--from-literal", _SECRET_MEMBER)),
    Command("secretsmanager", _flag("--secret-string"), LITERAL),
    Command(r"put-parameter(?=.*(?i:SecureString|pass|secret|token|key|\\\Z))", _flag("--value"), cue="put-parameter"),
    Command("secrets? (?:set|put|create)", _flag("--value|--body|-b") + "| [A-Z_]+="),
    Command(r"user-secrets set|htpasswd -\w{0,5}n\w*", _after(1)),
    Command(r"(?:ht|mosquitto_)passwd(?: -\w+){0,4} -\w{0,5}b\w*", rf"\A{_OPTIONS}{_WORD * 2} +", LITERAL),
    Command("rabbitmqctl (?:add_user|change_password)|net user|wpa_passphrase", _after(1)),
    Command("vault (?:login|operator unseal)|add-authtoken|encrypt_string|rclone obscure", r"\A +(?!\w+=)"),
    Command("(?i:ConvertTo-SecureString)", r"(?i)\A(?: +-(?:AsPlainText|Force|String))* +", LITERAL),
    Command("(?:unlock|create)-keychain|useradd|usermod|supabase link|dev-certs|doveadm pw", _flag("-p")),
    Command("openssl passwd", r"\A(?: -salt \S+| -(?!in\b|stdin|salt)\w+)* +"),
    Command("security import", _flag("-P"), LITERAL),
    Command("defaults write|plutil -(?:replace|insert)", rf"{_TELLING_NAME} -string "),
    Command("PlistBuddy", rf"Add :\S*{_TELLING_NAME} string "),
    Command("-setairportnetwork", _after(2), LITERAL),
    Command(r"signtool(?:\.exe)?", _flag("/p"), LITERAL, cue="signtool"),
    Command("nuget push|set-key-partition-list", _flag("-k")),
    Command("snmp(?:bulk)?(?:walk|get|set)", _flag("-[cAX]")),
    Command("mc alias set", _after(3)),
    Command(r"net(?:\.exe)? use", r"(?i) /user:\S+ +(?!/)"),
    Command("(?:wandb|cargo) login|shodan init|sudo pro attach", r"\A(?: --relogin| --registry \S+)? +"),
    Command("bundle config(?: set)?", rf"\A{_OPTIONS}{_GEM_SERVER}"),
    Command(
        "pulumi config set(?=.{0,200} --secret)",
        r"\A(?: --(?:secret|path))* \w[\w.:-]*(?: --secret)? +(?!-)",
        cue="pulumi config set ",
    ),
    Command("consul agent", _flag("-encrypt")),
    Command("composer config", rf" http-basic\.\S+{_WORD} +"),
    Command("schtasks|cmdkey", _flag("/rp") + "|" + _flag("/pass:", ""), LITERAL),
    Command("add-mask", r"\A::", cue="::add-mask::"),
    Command(r"sqlplus(?:\.exe)?|sqlldr|(?:exp|imp)dp", _ORACLE_LOGIN),
    Command(r"(?i:conn(?:ect)?(?= \S+ as sys))", _ORACLE_LOGIN, cue="(?i: as sys(?:dba|oper))"),
    # Of any program: a user and a password, a key in the user's place, and what may also be a user and a group.
    Command(r"-u [\w.@-]+ -p", r"\A (?![0-9.:]+(?:[/\s]|\Z))"),
    Command(f"-u(?={_KEY_AS_USER})", r"\A ", cue=_USER_CUE),
    Command(f"(?:-u|--user)(?={_USER})", rf"\A{_USER}", LOOSE, cue=_USER_CUE),
    # In the settings of devices and servers.
    Command("snmp-server community|rootpw --plaintext|authentication-key|pre-shared-key ascii-text", _after(0)),
    Command("snmp-server user", " (?:auth (?:md5|sha)|priv(?: aes[ -][0-9]+| 3?des)?) "),
    Command("(?:tacacs|radius)-server|isakmp", _flag("key(?: 0)?")),
    Command(
        r"(?:enable|username \S+(?: privilege [0-9]+)?) (?:secret|password) 0", _after(0), cue="(?:secret|password) 0 "
    ),
    Command(r"ACL SETUSER|user \w+ on(?= >)", " >", cue=r"ACL SETUSER |user \w+ on >"),
    Command("stats auth", r"\A +[\w.-]+:"),  # HAProxy
    Command("NEO4J_AUTH", r"""\A"?(?:=|: )["']?neo4j/""", cue="NEO4J_AUTH"),
    # In a protocol's log, at Redis's prompt, and as Elasticsearch's setup prints each user's.
    Command(r'AUTH(?:ENTICATE)? (?:default|PLAIN|XOAUTH2)|"AUTH\\*"(?: "default")?|FTP: PASS', _after(0)),
    Command("redis-cli AUTH", _AFTER_ANY_USER),
    Command("(?i:PRAGMA (?:re)?key)", r"""\A = (?=["'])""", LITERAL),  # SQLCipher
    Command("IDENTIFIED BY", r"\A (?=\w)"),
    Command("[A-Za-z][0-9]{1,4} LOGIN", _after(1), cue="[0-9] LOGIN "),
    Command(r"(?<=[0-9\]]> )(?i:auth)", _AFTER_ANY_USER, cue=r"[0-9\]]> (?:auth|AUTH) "),
    Command("(?<!SET )PASSWORD(?= [a-z_]+ = )", r"\A \w+ = ", LOOSE, cue="PASSWORD [a-z_]+ = "),
)
COMMANDS = (*RARE, *(Command(program, _flag(flags, gap), LITERAL) for program, flags, gap in COMMON))

VALUE_FLAG = "--?[Vv]alue[ =]|/t[ ]REG_SZ[ ]/d[ ]"  # between a name and its value
INTO_A_FILE = r"(?:>>?|\| ?(?:sudo )?tee(?: -a)? )"
READS_A_SECRET = (  # on its standard input
    r"sudo -\w{0,2}S|(?:\| ?(?:sudo )?|ch|smb|mk|vnc)passwd\b|passwd(?: [^\s|]+){0,4} --?stdin|htpasswd -\w{0,4}i"
    r"|--with-(?:token|api-key)|--passphrase-fd 0|login --stdin|keys add \S+ --recover|-stdinpass|encrypt_string --"
    r"|secret-tool store|\| ?(?:sudo )?(?:kinit|cryptsetup|kubeseal --raw|argon2|keyring set) "
    r"|--(?:password|token|passphrase)-stdin|secrets? (?:set|put|create|versions add)\b"
    r"|env add \S*(?i:secret|token|key|pass)"
)

# How a function's name ends, which of its arguments is secret, and of what kind.
FUNCTIONS = (
    (r"PlainAuth|getConnection|mysqli?(?:_connect)?|(?:mysql|MySQLdb|client)\.connect|DBI->connect", 2, PASSWORD),
    (r"PDO(?:->__construct)?|Sequelize|ftplib\.FTP|create_(?:super)?user", 2, PASSWORD),
    ("mysqli?_real_connect|DBI::connect", 3, PASSWORD),
    (r"jwt\.(?:sign|verify|encode|decode)|signWith|createHmac|AES\.(?:en|de)crypt", 1, SECRET),
    (r"hmac\.new|SecretKeySpec|Fernet|hmacShaKeyFor|SymmetricSecurityKey|cookieParser|NewCookieStore", 0, SECRET),
    ("Wallet(?:Provider)?|privateKeyToAccount|from_key|save_account", 0, TOKEN),
    (r"password_(?:hash|verify)|bcrypt\.\w+|Hash::make|\bcrypt", 0, PASSWORD),
    (
        r"[Aa]uth(?:enticate)?|[Ll]og[Ii]n|sign(?:[Ii]n\w*|_in)|add_credentials|Credentials?(?:::new|\.create)?",
        1,
        PASSWORD,
    ),
    (
        r"Authenticat(?:or|ionToken)|AuthProvider|AuthTokens\.basic|X509Certificate2|db\.addUser|WiFi\.begin|simple_bind_s",
        1,
        PASSWORD,
    ),
)
# What makes a service's client, in any library. It takes a key among its arguments.
MAKES_A_CLIENT = (
    r"(?:Client(?:V[0-9])?|Api|API|Sdk|SDK|Gateway|Server|Subscription|AccessToken|UserHandler|AuthHandler|WebhookHandler|"
    r"algoliasearch|Credentials?|Authenticator|AuthProvider|AuthTokens?)(?:\.(?:create|of|new|basic))?|"
    r"\.(?:init(?:ialize)?|getInstance)|Factory\.newInstance"
)
