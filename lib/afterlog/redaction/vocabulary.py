"""The words that names, values and sentences are read by."""

from __future__ import annotations


def _set(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


# What stands before "key" in the name of one that a person may have chosen, and of one that a machine drew.
CHOSEN_KEYS = "encryption|master|signing|recovery"
DRAWN_KEYS = (
    "access|private|priv|auth|app|client|consumer|licen[cs]e|account|session|service|admin|subscription|unseal|hmac|"
    "stream|shared|merchant|transaction"
)

# "Password" and "key" or "token" in other languages. Each is spelled in lower case.
PASSWORD_ABROAD = (
    "senha,palavra-passe,contraseña,contrasena,clave,kennwort,passwort,mot de passe,motdepasse,mot_de_passe,mdp,"
    "wachtwoord,hasło,haslo,hasłem,lösenord,losenord,passord,adgangskode,salasana,parola,şifre,sifre,heslo,"
    "jelszó,jelszo,lozinka,kata sandi,kata_sandi,kata laluan,mật khẩu,matkhau,mat_khau,"
    "mat khau,пароль,пароля,паролем,парола,"
    "κωδικός,密码,密碼,口令,パスワード,暗証番号,비밀번호,패스워드,비번,암호,पासवर्ड,পাসওয়ার্ড,"
    "รหัสผ่าน,كلمة المرور,كلمة السر,رمز عبور,סיסמה"
).split(",")
TOKEN_ABROAD = (
    "chave,segredo,secreto,llave,clé,jeton,schlüssel,schluessel,geheimnis,chiave,sleutel,klucz,anahtar,"
    "ключ,токен,секрет,密钥,密鑰,秘钥,金鑰,令牌,トークン,apiキー,シークレット,토큰,api 키,시크릿"
).split(",")

# After the telling word, these leave a name's meaning as it is: PASSWORD_PROD.
SAME_THING = _set(
    "prod production dev development staging stage test qa uat preprod live local old new current raw plain plaintext "
    "text value val string str data base b hex confirmation confirm again v primary secondary admin root content "
    "bytes seed"
)
# And these make it the name of something else: TOKEN_URL.
OTHER_THING = _set(
    "id ids name names type types kind url uri endpoint file files filename path dir hash hashed digest fingerprint "
    "sha prefix suffix header field fields label format pattern regex re length len size count limit ttl expiry "
    "expires expiration at arn ref version env var error err message msg method mode policy class address addr chars "
    "alphabet code codes algorithm alg provider manager store source sock socket host port user username email "
    "domain region scope scopes title hint placeholder description selector param attr column index time timeout date "
    "link page route template rule rules strength less izer ize ized ary icon input location namespace crt cert pub "
    "public cursor checksum etag issuer audience account project tenant mint contract commit go py js ts rs rb md "
    "java tsx json yaml yml sh html accessor usage signature uuid uid image database "
    "iterations rounds attempts resets spec smanager mgr integrity stdin primaria primaire "
    "milliseconds seconds minutes sql vue swift command cmd"
)
# Before it, these say that the name is of an event, a question or a reference: forgotPassword, existingSecret.
ABOUT_IT = _set(
    "forgot forgotten reset change changed invalid wrong incorrect missing show hide toggle enter require requires has "
    "is use no err error msg label existing pull tls ask prompt need needs allow skip validate weak empty"
)

# What stands where a value could, and is none.
ORDINARY = _set(
    "none null nil true false undefined empty string text bytes boolean bool number integer object optional required "
    "unknown value default hidden masked unset prompt input include omit same-origin inherit enabled disabled "
    "incorrect invalid missing correct changed expired provided response result callback function self this varchar "
    "files compat systemd stdin env file auto todo sensitive encrypted hashed filtered removed present absent yes "
    "always never unchanged mandatory nullable failed passed skipped success error utf-8 ascii blank secure "
    "confirm repeat on_create 1password alphanumeric overwritten"
)
# A value made with one of these is more likely a programmer's name than a person's password.
CODE = (
    SAME_THING - _set("test qa uat admin root prod dev staging live local b v seed")
    | OTHER_THING - _set("less izer ize ized ary at re go mint")
    | _set(
        "pass password passwd passwords pwd pw passphrase secret secrets token tokens key keys credential credentials "
        "creds auth oauth api db config cfg conf settings options opts args arg params props state form request req "
        "response res body result self this cls ctx context client server session get set read parse load make create "
        "update default optional char int list array map buffer buf func fn callback handler wrapper encoded encrypted "
        "decoded stored saved given entered provided expected actual temp tmp access refresh login model schema "
        "service util utils helper validator vars locals module item entry row node obj argv other"
    )
)
# A row that begins with one of these and ends in a colon is Python, and announces nothing.
OPENS_A_BLOCK = _set("if elif for while with case class except")
# The glue of sentences and messages.
PROSE = _set(
    "the a an is are was be been to of for in on by with from or and not if it its as at that this your you will can "
    "must should may used use when see same required invalid incorrect wrong missing empty enter please least "
    "characters character match set only no does has have too after than but we"
)
