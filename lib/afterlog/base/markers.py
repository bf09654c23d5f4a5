"""How a marker is spelled: what stands where a secret was, and names the rule that found it."""

START = "[REDACTED:"
START_BYTES = START.encode()
PATTERN = r"\[REDACTED:([\w.-]{1,64})\]"  # its group is the rule


def of(rule: str) -> str:
    return f"{START}{rule}]"
