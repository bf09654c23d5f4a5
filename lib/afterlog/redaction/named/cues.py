"""Each reader's cues: the least that a text must show for that reader to be worth calling, and where it starts.

They also serve as triggers on raw JSON, where a quote, a tab or a row's end stands behind any number of backslashes.
Words such as "key" and "token" are everywhere in code, so most cues ask for the start of a likely value too. No cue
crosses a real newline. Long repeats have no upper bound, as RE2 would take longer to compile one than to search a whole
session.
"""

from __future__ import annotations

from .. import margins
from ..vocabulary import CHOSEN_KEYS, DRAWN_KEYS
from . import takers

Cues = dict[str, list[str]]  # by the name of the module that reads on from them

_QUOTE = r"""\\*["'`]"""
_BLANK = r"(?:[ \t]|\\+t)"
_BLANKS = _BLANK + "+"
EDGE = r"(?:\b|_|\\[nrt]|→)"
_LINE_END = r" *\r?$"  # of a row that no escape ends
_LAST_ROW = rf"""(?:{_LINE_END}|\\*",(?: ?\\*"|\\+n))"""  # of the text, or of one string in an array of rows
_ROW_END = rf"(?:{_LAST_ROW}| *\\+[nr])"
_STRING_START = r'": ?\\*"'
_NEXT_ROW = rf" *(?:\\+r)?\\+n{margins.RAW_SHORT}"

# Telling words.
_PASSWORD = "(?i:pass(?:word|wd|phrase|code)|pswd)"
_SECRET = (
    "(?i:secret|(?:api|shared|encryption|master|signing)[_ -]?key|(?:recovery|backup)[_ -]?code|credential|creds?\\b)"
)
_PW = rf"(?:{EDGE}|[a-z]{{3}})[Pp]w|(?:{EDGE}|[A-Z]{{3}}|oot)PW"
_SHORT = rf"(?:(?i:passw?|pwd|psw|psk)|{_PW}|PIN|_pin|Key Content)(?:_\w{{1,16}}|[0-9])?"
TOKEN = "(?i:token|bearer|pepper|(?:access|priv|private|app)[_ -]?key)"
_SHORT_TOKEN = r"(?i:auth|_pat|jwt|cookie|totp)(?:_\w{1,16}|[0-9])?"
_WEAK = "(?i:key|salt|seed|[_.-](?:api|login|sk))"
# It stands in dozens of triggers, so measure a new word: "_PW" alone doubles the time of hyperscan's pass.
STRONG = (
    "(?:(?i:pass(?:word|wd|phrase)|_pass|secret|token|credential|(?:api|access|private)[ -]?key|_key|"
    "(?:recovery|backup|scratch)[ _]code|recovery key)|[Pp]wd|PWD)"
)
_SUFFIX = r"[\w.-]*"
_VARIANT = r"(?:[sS0-9]|_\w{1,16})?"  # as in password2 and TOKEN_PROD

# The starts of values.
ANYTHING = r"""(?:[^\s"'\\]|\\+u)(?:[^\s"]| [^\s"]){3}"""
_NOT_NONE = r"N[^o\s]|No[^n\s]|Non[^e\s]|None[^\s\\]"
_NOT_A_TEST = r"T[^e\s]|Te[^s\s]|Tes[^t\s]|Test[^A-Z_\s]"  # test runners print PASS: TestName
_NO_CONSTANT = rf"""(?:[^\sNT"'\\]|{_NOT_NONE}|{_NOT_A_TEST})"""
_MIXED = "[A-Z][a-z]{1,2}[A-Z]|[a-z][A-Z]{2,9}[a-z]"  # as random letters are, and few names
_JOINED = "[a-z][_.&?^+~-][0-9]|[a-z]-[A-Za-z]{3,9}-[A-Za-z]"
_ACCENTED = r"[\xc3-\xc5\xd0\xd1][\x80-\xbf][0-9]"
_NO_WORD = f"[A-Za-z][0-9!@#$%]|{_ACCENTED}|[0-9][A-Za-z]|[0-9]{{4}}|{_JOINED}|{_MIXED}|[a-z]{{14}}"
_ODD = rf"""[^\s"'\\]*(?:{_NO_WORD})|(?:[A-Z][a-z]{{3,9}}){{3}}"""
_FOUR_WORDS = "[a-z]{4,12}(?: [a-z]{4,12}){3}"
_PHRASE = f"{_FOUR_WORDS}|[A-Za-z]+(?: [A-Za-z]+){{1,5}} [0-9]{{2}}"
_DRAWN = (
    r"[\w+/=:.|~!-]*(?:(?:[0-9][A-Za-z+/]|[A-Za-z][0-9])[\w+/=-]{3}|"
    r"[\w-]{6}[0-9]{2}[A-Za-z]|[a-z-]{5}[0-9]{3}|[0-9]{16})"
    rf"|[A-Za-z+/_-]*(?:(?:{_MIXED})[\w+/-]{{4}}|[a-z]{{16}}|[A-Z]{{16}})"
)
_SHUFFLED = f"(?:[0-9][A-Za-z]|[A-Za-z][0-9]|[0-9]{{8}}|{_MIXED}|[A-Z]{{3}}[a-z]{{1,2}}[A-Z0-9])"
_LONG = rf"[\w+/=:.|-]*{_SHUFFLED}[\w+/=.-]{{12}}|[\w+/=:.|-]{{14,}}{_SHUFFLED}|[a-z]{{20}}|[A-Z]{{20}}"
_SIGN_OF_CHANCE, _CHANGE = "[!@#$%^&*~?<>]", "(?:[a-z0-9][A-Z][A-Z0-9]|[A-Z][0-9]|[0-9][a-z])"
_SCRAMBLED = rf"""[^\s"\\]*(?:{_SIGN_OF_CHANCE}[^\s"\\]*{_CHANGE}|{_CHANGE}[^\s"\\]*{_SIGN_OF_CHANCE})"""

# What ties a value to a name.
_CLOSE = rf"(?:{_QUOTE}|[\])*]|</[a-z]{{1,10}}>){{0,3}}"
_NOTE = r"(?: ?[\[(][\w *,'-]*[\])])?"  # a remark after a name
_STATES = rf"(?: \*)?{_QUOTE}(?: \[[\w=]+\]){{1,3}}"  # of a field in a browser's snapshot
_BARE_SIGN = rf"(?:[:?+]{{0,3}}=>?|:-?|:: |：|{takers.VALUE_FLAG})(?:\*\*|</[a-z]{{1,10}}>)?"
_SIGN = rf"(?:{_NOTE}{_CLOSE}|{_STATES}){_BLANK}*{_BARE_SIGN}{_BLANK}*"
_OPERATOR = rf"""(?:(?: [\w\[\]()]{{1,14}}){{1,2}}{_BLANKS}=| As String=|{_BLANK}*[=:!?|<{{(\[.])(?:[^\n"\\,]|\\+t)*"""
_WORD_OPERATOR = (
    r" or | to | by lazy \{ | +string +`[^`\n]*efault:| in [(\[{]| (?:-[ci]?)?eq | (?i:value)=|"
    f" (?:{takers.VALUE_FLAG})"
)
_TO_QUOTE = rf"""{_CLOSE}(?:(?:{_OPERATOR}|{_WORD_OPERATOR})(?:{_QUOTE}){{1,3}}|{_BLANKS}[@L]?\\*["'])"""
_TO_ARGUMENT = (
    rf"{_CLOSE},{_BLANK}*(?:(?:\w+=[^,\n]+, ?)*(?:default|fallback|unset|with)\w{{0,6}} ?[=:] ?)?b?(?:{_QUOTE}){{1,2}}"
)
_IN_TAG = rf"(?:{_QUOTE}(?: \w{{1,32}}={_QUOTE}\w{{1,16}}{_QUOTE})*)?>(?:[^\s<]{{4}}|<!\[)"

_DRAWN_OR_DEFAULT = rf"(?:\$\{{\w+:)?(?:{_DRAWN})"  # it may be a variable's default


def _assigned(name: str, bare: str, quoted: str, argument: str) -> list[str]:
    """Builds the cues for a value tied to name. The last three say how it must start when it is written in that way."""
    return [
        rf"{name}(?:{_SIGN}(?:{bare})|{_IN_TAG})",
        rf"{name}(?:{_TO_QUOTE}(?:{quoted})|{_TO_ARGUMENT}(?:{argument}))",
    ]


def for_assignments(password: str, token: str) -> list[str]:
    return [
        *_assigned(password + _SUFFIX, ANYTHING, ANYTHING, f"{_ODD}|{_PHRASE}"),
        *_assigned(token + _SUFFIX, _DRAWN_OR_DEFAULT, _DRAWN_OR_DEFAULT, _DRAWN),
    ]


_SHORT_NAMES = [
    *_assigned(_SHORT, rf'{_NO_CONSTANT}(?:[^\s"]*(?:[0-9!@#$%]|{_ROW_END})|[^\s"]{{11}})', r'[^\s"]{4}', _ODD),
    *_assigned(_SHORT_TOKEN, _DRAWN, _DRAWN, _DRAWN),
    *_assigned(rf"{_WEAK}s?(?:[_-]\w{{1,16}}| ?[0-9]{{1,2}}|Value|String|Data|Bytes|Hex|Base64)?", _LONG, _LONG, _LONG),
    rf"(?:PASSWORD|SECRET|_PASS|_KEY){_TO_ARGUMENT}[a-z]{{4}}|(?:PASS|PW)=\w{{4}}",
    rf"(?i:auth)(?:{_QUOTE})?(?:=|: )(?:{_QUOTE})?[\w.@-]+:(?:{_ODD})",
    rf"(?:plaintext_value|api_hash|API_HASH|BW_SESSION|REDISCLI_AUTH|\bsk) *[=:] *(?:{_QUOTE})?(?:{_ODD})",
    rf"(?:(?i:(?:secret|token|password) value|auth code)|\bPAT){_SIGN}(?:{_QUOTE})?(?:{_ODD})",
    rf"pass(?:word|wd|phrase)? [\w-]*(?:{_MIXED})[\w-]{{4}}",
    rf"password = {_QUOTE}\w{{1,3}}{_QUOTE}, ",  # a short name, and then the password
    rf"--(?:pass(?:word)?|secret) (?:{_ODD})|PASSWORD {_FOUR_WORDS}|(?i:_pass|_pwd)[:=] ?(?:{_PHRASE})",
    "(?:-|store|key|require|set)pass(?:word)? [a-z][A-Za-z_-]{10}",
    rf"(?:(?i:token|_key|_salt)|Key)(?:{_QUOTE})?(?: {{0,8}}(?::|=>?) ?|, {{0,12}}){_QUOTE}{_SCRAMBLED}",
    rf"(?:(?:TOKEN|_KEY|_SALT)=|token(?:: |=| {_QUOTE})){_SCRAMBLED}",
]
_DIRECTIVE = (
    rf"(?:{_PASSWORD}|[a-z_-](?i:pass|pwd?)|(?i:secret|token|totp|auth|psk|(?:[_-]|api)key))(?:[_-]\w{{1,12}})?{_BLANKS}"
    r"(?:[\w+/-]*[0-9][\w+/-]{4}|(?:[A-Z][a-z]{2,12}_)?[A-Za-z@!#]{3,}_?[0-9@!#]|[A-Za-z]{20})"
    rf"|(?:{_PASSWORD}|[a-z_-](?i:pass|pw)){_BLANKS}[A-Za-z@!#$%&*+._-]{{3,}}[0-9@!#]"
)

IS = "is|was|ist|lautet|est|c'est|es|é|è|e|er|är|je|jest|adalah|là|это|هي|هو|היא|είναι|คือ|है|হলো"
LINK_WORDS = rf"{IS}|it's|be|to|from|as|now|on|value|—|–|-|→|->|…|\.{{3,}}"
ADVERBS = "actually|currently|really|still|just|übrigens|jetzt|ahora|agora|maintenant|désormais"  # after a link
FILLER = r"""[^\s\\(){}="]{0,12}(?:\\*")?(?: [^\s\\(){}=]+| \\+"[\w@. -]+\\+"){0,8}"""
_LINKED = rf"{FILLER}{_NOTE}(?: (?:{LINK_WORDS}|{ADVERBS}):?| ?:){_BLANKS}"
LEADS_ON = rf"(?:{_LINKED}|[a-z'_]{{0,3}} |(?:[\x80-\xff]|\\+u[0-9a-f]{{4}})+ ?)"
AFTER_A_VALUE = r"""[\w!@#$%*"'`] (?:as|is|for) (?:the|my|your|our|a|its) (?:[A-Za-z]{1,12} ){0,2}"""
NAMED_AFTERWARDS = f"{AFTER_A_VALUE}(?:password|passphrase|(?:API|api) key|secret|token|[A-Z_]{{2,16}}PASSWORD)"

_SPOKEN = rf"(?:{_PASSWORD}|(?:_PASS|(?i:_pwd))\b|\b(?:pw|pwd|pass) (?:is|for)\b)"
_INITIALS = "PAT|_PW|JWT|PSK"
SPOKEN_TOKEN = "(?i:secret|token|key)"
SPOKEN_WORD = f"{_PASSWORD}|_PASS|(?i:_pwd|_secret)|{_INITIALS}|pwd?|pass|PIN|{SPOKEN_TOKEN}"


# Where more words come between than LEADS_ON allows, or other ones, the value must show more.
_NUMBERED = "[0-9][A-Za-z]|[0-9]{2}|[!@#$%][0-9]"
_OTHER_SENTENCES = [
    rf"{_PASSWORD}[a-z,]{{0,2}}(?: \(?[^\s\\(){{}}=]+){{1,12}} [*`]*[A-Za-z_.-]+(?:{_NUMBERED})",
    rf"(?:(?:{_INITIALS}) is|(?:PAT|_PW) to) [*`]*(?:{_ODD})",
    rf"(?i:_secret)`? (?:is|to) (?:{_QUOTE})?(?:\w+[!@#$%^&*+]|[A-Z][a-z][\w-]*[0-9])",
    rf"\bpwd? - (?:{_ODD})",
    rf"{SPOKEN_TOKEN} (?:(?:(?:for|you) \w+,?|with) \(?[*`]*|\()(?:{_LONG})",
]


def for_sentences(password: str, token: str, leads_on: str) -> list[str]:
    return [
        rf"{password}(?:{leads_on}(?:\(?{_QUOTE}|\*\*|{_ODD}|{_FOUR_WORDS})|[A-Za-z0-9]*[0-9!][\x80-\xff])",
        rf"{token}{LEADS_ON}(?:\(?{_QUOTE}|\*\*)?(?:{_LONG})",
    ]


_BAR = r"(?:\||│|║|┃|┆|</t[dh]>|</dt>)"
_CELL_START = rf"(?:^|[,;:\t]|\\[nt]|→|{margins.RAW_END}|{_STRING_START})(?:[-+]|> )?"  # also in a diff, or quoted
AFTER_GAP = r"[a-z]  +\w{0,16}"
AFTER_CAPITALS = r"\w  [A-Z_ ]*"
# Unlike arguments in code, these begin at the row's start.
AFTER_SPACED_CELLS = rf"(?:^|\t|\\[nt]|→|{margins.RAW_END}|{_STRING_START})(?:[-+]|> )?(?:\w+, )+\w{{0,16}}"
AFTER_LISTED_CELLS = r"""["'], ?\\*["'][\w -]{0,16}"""
AFTER_QUOTED_CELL = r'"[,;]\\*"[\w -]*'


def _for_tables(word: str) -> list[str]:
    name = rf"{word}\w{{0,16}}{_CLOSE}"
    return [
        rf"{name}(?: for [\w ]+)?{_NOTE} *{_BAR}(?:[^|\n]|{_LINE_END}|\|{_ROW_END})",
        rf"{AFTER_GAP}{word}(?:  +[a-z]|{_ROW_END})",
        rf"{_BAR}[\w *`-]*{name} *{_ROW_END}",
        rf"{_CELL_START}(?:\w[\w -]*)?{word}\w{{0,16}}{_NOTE}[,;](?:\w|{_QUOTE}\w)",
        rf"{word}\w{{0,16}}(?:\t|\\+t|  +(?:{_ODD}|[A-Z]{{2}}|[a-z]{{11}}))",
        rf'{AFTER_QUOTED_CELL}{word}\w{{0,16}}\\*"(?:[,;]\\*"[\w -]+\\*"){{0,20}}{_ROW_END}',
        rf"\w(?:[,;\t]|\\+t)(?:\w[\w -]*)?{word}\w{{0,16}}{_ROW_END}",
    ]


_OTHER_TABLES = [
    rf"(?:{_BAR}|{EDGE}API) *(?:Key|KEY|key|pass|pw|Pass) *(?:{_BAR}|{_ROW_END})",
    rf"[a-z]Pass *{_BAR}",
    rf"{AFTER_CAPITALS}(?:PASSWORD|TOKEN|SECRET|KEY|Password){_ROW_END}",
    r"(?:Password|Secret|Token)  +[A-Z][a-z]",
    rf"{AFTER_SPACED_CELLS}{STRONG}\w{{0,16}}(?:, \w+)*{_ROW_END}",
    rf"{AFTER_LISTED_CELLS}{STRONG}{_QUOTE}(?:, ?{_QUOTE}[\w -]+{_QUOTE})*[)\]],?{_ROW_END}",
    "FROM stdin;",
    rf"(?:NAME|Name)(?:{_BLANK}|{_BAR})+(?:DIGEST|Digest)",
    rf"{_PASSWORD} ?\.{{4,}} ?(?:{_ODD})",
]
_INSERT = (
    rf"(?i)(?:insert|replace) (?:or \w{{1,8}} |ignore )?into(?: [^\s(]+(?: as \w+)?)?(?: ?\(|{_ROW_END})"
    r"|insert \[[^\s(]+ \("
)

_IS = rf"(?:{_QUOTE})?(?: *(?::|=>?){_BLANK}{{0,2}}(?:{_QUOTE})?|>)"
_SIGNS = r"""[\\"'` :=>]"""
_MEMBER_BELOW = rf"(?:{_QUOTE})?:(?:{_LAST_ROW}|{_NEXT_ROW}[\w.-]+: %s)"
_TEXT_MEMBER = rf" ?(?:{_QUOTE})?[\w.-]+(?:{_QUOTE})? ?(?::|=>?) {{0,2}}(?:{_QUOTE}|true)"
_OPENS = rf"\{{(?:{_ROW_END}|{_TEXT_MEMBER})"


def _value_of(name: str) -> str:
    """Builds the lead to the value of a member that every record has. It is short, so searches start at the value."""
    return rf"(?:(?i:{name}){_SIGNS}{{1,9}}|{_SIGNS}{{5}}[\\ ]{_SIGNS}{{3}}[\"'`:=>])"


def for_documents(word: str) -> list[str]:
    label = r"(?:\b|\\[nt]|[a-z]_)(?i:name|key|label|element|selector|field|variable)|\bid"
    label += "|(?:Parameter|Option|Output|setting|config|attribute|property)(?:Name|Key)|property|setting"
    telling = rf"(?:{word}|\.key)[\w/'\]-]*(?: \w{{1,12}}){{0,2}}(?:{_QUOTE}|[<,]| --| +#|{_LINE_END}| *\\+[nr])"
    return [
        rf"(?:{label}){_IS}(?:[\w./#:\[=-]*|(?:\w{{1,12}} ){{1,2}}){telling}",
        rf"{word}{_VARIANT}(?:(?:{_QUOTE})? ?(?:(?::|=>?) {{0,2}}{_OPENS}|=> \[{_ROW_END})|{_MEMBER_BELOW % ''})",
        rf"\S{word}{_VARIANT}{_QUOTE} ?{_OPENS}",  # a block's label
    ]


OPENS_A_SEED_PHRASE = r'(?i:mnemonic(?:_?words)?|(?:mnemonic|seed|recovery)_?phrase)\\*": ?\['
_OTHER_DOCUMENTS = [
    rf"{_value_of('type')}(?:SecureString|CONCEALED|random_password|password|secret|encrypted|sensitive|api_?key|bearer)",
    rf"(?i:sensitive|secret|noecho|masked|secured){_IS}(?i:true)|(?:httpOnly|keyName|kty){_IS}|kind{_IS}Secret",
    rf"{_value_of('name|key')}(?:(?i:(?:proxy-|set-)?(?:authorization|cookie))|(?i:sessionid|pass)\\*[\"'<]|sessionid)",
    rf"{_value_of('name|key')}\w+_(?i:auth|pw|pat|creds)(?:\b|_)",
    rf"{STRONG}>(?:{_LINE_END}|{_NEXT_ROW}<[Vv]alue>)",
    rf"[Pp]asswords(?:{_QUOTE})? ?[:=] ?\[(?:{_LINE_END}|(?:{_NEXT_ROW}\{{{_NEXT_ROW}| ?\{{ ?)(?:{_QUOTE})?value)",
    OPENS_A_SEED_PHRASE,
    rf"[Cc]ard{_MEMBER_BELOW % ''}",
    rf"[Cc]ard{_QUOTE}: ?\{{|/\w*(?i:password|secret|api_?key){_QUOTE}, ?{_QUOTE}value",
    rf"path: /[\w/-]*(?:(?i:password|api_?key)|Secret)(?:{_LAST_ROW}|{_NEXT_ROW}value)",  # a JSON Patch in YAML
    r'_secret(?:_v1)?\\*" \\*"[\w-]+\\*" \{',
    r'variable \\*"\w*(?:pw|psk|pass|creds)',
    rf"{EDGE}data{_MEMBER_BELOW % '[A-Za-z0-9+/]{8}'}|stringData",
    rf'"(?:data|payload)\\*": {{0,2}}\{{(?:{_LINE_END}|(?:{_NEXT_ROW})?\\*"[\w.-]+\\*": {{0,2}}'
    rf'\\*"[A-Za-z0-9+/]{{8,}}={{0,2}}\\*")',
    rf"(?:https://|projects/)[\w.-]+/secrets/|\[[\w.]*{STRONG}s\]",
    rf"[Pp]ath{_IS}[^\s\"]*\.env[\w.]{{0,16}}{_QUOTE}",  # how each of the fields' EDIT_PATH_NAMES ends
]

AFTER_AN_ARTICLE = " (?:the|my) "
_OPENING = rf"[(\[\\`]|\\\\|@{_QUOTE}|[a-z~S]{{0,2}}(?:{_QUOTE}){{3}}|<<[~-]?['A-Z]{{2,12}}"
_ANNOUNCES = rf"(?:{_CLOSE}(?:(?::|：)(?:\*\*)?|: ?(?:!!?binary )?[|>][+-]?| ?[:=] ?(?:{_OPENING})| =| \\\\?)|>)"
_HERE_DOCUMENT = rf"<< ?(?:{_QUOTE})?[A-Z]{{2,9}}(?:{_QUOTE})?"
_FILLS_A_FILE = rf"(?:{STRONG}(?:\.txt)? {_HERE_DOCUMENT}|{_HERE_DOCUMENT} > ?[\w./~-]*{STRONG}(?:\.txt)?)"
_TO_NEXT_VALUE = rf"(?:{_NEXT_ROW}(?:```\w{{0,10}}|=+)?){{1,10}}"
_VALUE_BELOW = rf"""{_TO_NEXT_VALUE}(?:[.*] |\([0-9]\) )?(?:{_QUOTE}[^\s"]{{4}}|{_ODD}|[a-z ]{{6,}}\\+n)"""
# More of a command. It may have quotes, but not one that ends a JSON string, unless another argument follows.
_ARGUMENTS = r"""(?:[^\n"\\]|\\+[^\nn\\]|", ?"|"[^\n,:}\]\\])*"?"""
PRINTS_A_SECRET = (
    r"openssl rand |pwgen|wg gen(?:key|psk)|secrets\.token_|randomBytes\(|/dev/urandom|"
    r"(?:gh|fly|heroku) auth[ :]token|(?:print|get)-\w{1,8}-token|"
    r"(?:get-login|initial)-password|secrets versions access|pass show |op read |bw get password|"
    rf"(?:generic|internet)-password{_ARGUMENTS} -w|"
    r"get secret [^\n|]*\| ?base64|get-secret-value|--with-decryption|keyvault secret show|create token |"
    r"rails secret|gen\.secret|elasticsearch-reset-password|key:generate --show|join-token -q|vault print token|"
    r"keyring get |secret-tool lookup|rclone reveal|(?:credential show [^\n|]*password|keys list )[^\n|]*-o tsv"
)
PRINTS_A_NAME = (
    r"""(?:echo (?:\\*"?\$(?:\{|env:)?|%)|(?:print|launchctl get)env |cat |grep (?:-\w{1,4} )?|head -\w{1,4} |"""
    r"""(?:config(?:ure)?[ :]|secrets |redis-cli )(?:get|GET) |defaults read [\w.]+ |"""
    r"""(?:terraform|tofu|stack) output (?:-raw )?|"""
    r"""-fields?[= ](?:label=)?|[jy]q (?:-r )?'?\.|jsonpath=['{.\\"]{1,6})"""
)


def _for_announcements(word: str) -> list[str]:
    announced = rf"{word}\w{{0,16}}(?:{_ANNOUNCES}|,?(?: [\w'@.-]+){{1,10}}:| \([\w ,'!-]+\):)"
    title = rf"[A-Z]\w{{1,12}} (?:\w{{1,12}} )?{word}s?|[Pp]assword|Secret|Token|(?:API|Private) [Kk]eys?"
    row_start = rf'(?:^|\\[nt]|\t|→|{margins.RAW_END}|"[:,] ?\\*")(?:[-+] ?[#*])?[#*> ]{{0,6}}'
    heading = rf"(?:{row_start}(?:[\x80-\xff]{{3,7}} )?(?:{title})\** {{0,2}}|(?:{AFTER_AN_ARTICLE}| this ){word})"
    return [announced + _LAST_ROW, announced + _VALUE_BELOW, heading + _LAST_ROW, heading + _VALUE_BELOW]


_OTHER_ANNOUNCEMENTS = [
    rf"login [\w.@+-]+(?:{_LINE_END}|{_NEXT_ROW}password)",
    rf"{STRONG}(?:{_QUOTE})? ?[:=] ?{_QUOTE}[\w+/=.-]{{8,}}(?:{_QUOTE} ?[+\\]|\\)?(?:{_LINE_END}| *\\+[nr])",
    rf"(?:USER [\w.@-]+|331 [^\n\\]*assword[^\n\\]*)(?:{_LINE_END}|{_NEXT_ROW}[\w: ]*PASS )",
    rf"- (?:{_QUOTE})?--[\w-]*{STRONG}(?:{_QUOTE})?(?:{_LINE_END}|{_NEXT_ROW}(?:{_QUOTE})?(?:{_ODD}))",
    rf"<string>--[\w-]*{STRONG}</string>",
    rf"expect {_QUOTE}[^\n\\]*assword|334 UGFzc3dvcmQ6|Password for [^\n\\]* reset\.",
    rf"form-data; name={_QUOTE}[\w\[-]*{STRONG}",
    rf"{_FILLS_A_FILE}(?:{_LINE_END}|{_VALUE_BELOW})",
    PRINTS_A_SECRET,
    rf"{PRINTS_A_NAME}[\w./~-]*(?:{STRONG}|\.key)",
]
_COMMON_PROGRAM, _COMMON_FLAG = ("|".join(dict.fromkeys(row[column] for row in takers.COMMON)) for column in (0, 1))
_COMMANDS = [
    rf"""(?:{_COMMON_PROGRAM})\b{_ARGUMENTS}(?:(?:[ ']|,? ?\\*")(?:{_COMMON_FLAG})|\\{_LINE_END}|\\\\+(?:r\\+)?n)""",
    "|".join(dict.fromkeys(command.cue for command in takers.RARE)),
    takers.READS_A_SECRET + r"|base64 [\w-]+ <<<",
    rf"""(?:echo|printf) [^\n|>]{{6,}}(?:\| ?base64|{takers.INTO_A_FILE} ?(?:{_QUOTE})?[\w./~${{}}-]*{STRONG})""",
]
_TAKES_ONE = f"(?:{'|'.join(ending for ending, _, _ in takers.FUNCTIONS)})"
_CALL = rf"{_TAKES_ONE}(?: ?=)? ?\([^\n()]*(?:(?:Some|Bytes|from|byte)\()?{_QUOTE}(?:{_ODD}|[a-z]{{11}}|{_FOUR_WORDS})"
_CLIENT = rf"(?:{takers.MAKES_A_CLIENT}) ?\([^\n()]*{_QUOTE}[\w+/=!@#$%-]{{12}}"

# After a telling name: within a call or a declaration, before a fallback, or between two cells of a page.
_BREAKS_OFF = (
    rf"{_QUOTE}[,)\]]|{_CLOSE} (?:\?\?|\|\||or)|(?:(?: ?=|:) (?:new )?[\w.:()]+)?\(|</(?:t[dh]|dt)>|"
    r"(?:\[\w{0,8}\]|: [\w&'\[\]<> ]+) =(?: \()?"
)
_BELOW = rf'(?:{_NEXT_ROW}|\\*",(?: ?|\\+n *)\\*"{margins.RAW_SHORT})'  # also in an array's next string
_RESUMES = rf"(?:{_BELOW}[\w.]+\()?{_BELOW}(?:[a-z_.?|( ]*{_QUOTE}|<[td]d[^\n]*>)(?:{_ODD}|{_FOUR_WORDS})"
_PRINTED = rf"{_BELOW}(?:=> |\) |Out\[[0-9]{{1,4}}\]: |\$[0-9]{{1,4}} = (?:0x[0-9a-f]{{4,16}} )?)?b?{_QUOTE}(?:{_ODD})"
_RETURNS = rf"(?:{_LINE_END}|{_BELOW}(?:return )?{_QUOTE}(?:{_ODD}))"
AFTER_DEF = r"def [\w.]{0,24}"  # in Ruby a method needs no brackets
_CONTINUATIONS = [
    rf"(?:{STRONG}{_VARIANT}|Key)(?:{_BREAKS_OFF})(?:{_LINE_END}|{_RESUMES})",
    rf"""(?:>|\) pp?|\]:) [\w.$@"'\\\[\]]*{STRONG}\w{{0,16}}(?:{_QUOTE}\])?(?:{_LINE_END}|{_PRINTED})""",
    rf'{STRONG}\\*"[\w\\":]*\]=>(?:{_LINE_END}|{_BELOW}string)',
    rf"{STRONG}\({_QUOTE}[\w-]{{20,}}{_QUOTE},(?:{_LINE_END}|{_BELOW}{_QUOTE})",
    rf"(?:{STRONG}|Key) ?= ?\(?{_QUOTE}[\w+/=.-]{{8,}}{_QUOTE}(?:{_LINE_END}|{_BELOW}(?:[+.] )?{_QUOTE})",
    rf"(?:{STRONG}|Key)\((?:&?self)?\)[\w&'>: -]*[{{:]{_RETURNS}",
    f"{AFTER_DEF}{STRONG}{_RETURNS}",
    rf"(?:requirepass|masterauth){_QUOTE}(?:{_LINE_END}|{_PRINTED})",
    rf"(?:{_TAKES_ONE}|{takers.MAKES_A_CLIENT})\((?:[^\n()]*,)?(?:{_LINE_END}|{_BELOW}[^\n()]*{_QUOTE}(?:{_ODD}))",
]

IN_ENGLISH: Cues = {
    "assignments": [*for_assignments(f"(?:{_PASSWORD}|{_SECRET})", TOKEN), *_SHORT_NAMES, _DIRECTIVE],
    "sentences": [
        *for_sentences(_SPOKEN, SPOKEN_TOKEN, LEADS_ON),
        *_OTHER_SENTENCES,
        NAMED_AFTERWARDS,
        "PIN is [0-9]{4}",
    ],
    "calls": [_CALL, _CLIENT],
    "tables": [*_for_tables(STRONG), *_OTHER_TABLES],
    "inserts": [_INSERT],
    "documents": [*for_documents(STRONG), *_OTHER_DOCUMENTS],
    "announcements": [*_for_announcements(STRONG), *_OTHER_ANNOUNCEMENTS],
    "continuations": _CONTINUATIONS,
    "commands": _COMMANDS,
}


# Within STRONG these names would slow the pass by a third. Being rare, they share one loose trigger.
_RARE_NAME = (
    f"(?:(?i:secret|{CHOSEN_KEYS}|{DRAWN_KEYS})(?:(?i:[ -]key)|Key)|[A-Z]_(?:PAT|PW|AUTH)|JWT|"
    "(?i:db|admin|root|user|smtp|mail|sql|ftp|ssh|wifi|store)Pass|"
    "(?i:(?:secret|token|password) value|passcode|pswd|psk|creds|totp|pepper))s?"
)
_AFTER_A_RARE_NAME = {
    "tables": rf"[*`)]*(?:{_QUOTE})?(?:{_NOTE}(?: *{_BAR}|[,;](?:{_QUOTE})?\w|\t|\\+t|  )|{_ROW_END})",
    "documents": rf"{_QUOTE}|<|:?{_ROW_END}",
    "announcements": rf"(?:{_ANNOUNCES}|,?(?: [\w'@.-]+){{1,10}}:|\**(?:{_QUOTE})?){_ROW_END}",
    "continuations": rf"</(?:t[dh]|dt)>(?:{_LINE_END}|{_RESUMES})",
}
RARE: Cues = {reader: [f"{_RARE_NAME}(?:{after})"] for reader, after in _AFTER_A_RARE_NAME.items()}
ANY_RARE = f"{_RARE_NAME}(?:{'|'.join(_AFTER_A_RARE_NAME.values())})"
