"""One file with every student's fillable worksheet, which each opens by typing a name of their own.

They are nameless. The start of a name's salted hash finds one, and the rest unmasks its student's ID.
"""

import hashlib
import json
from collections.abc import Mapping

from fwdcalc.show.document import Document
from fwdcalc.show.formats.html import fillable, one_file
from fwdcalc.show.formats.html_blocks import joined, tag, text_box

ROUNDS = 500  # of PBKDF2. More would slow `exercise`, and still not hide a name that is easy to guess
HASH_BYTES = 128  # the first 16, and enough to mask the longest ID

_ASK = "Type your login, your email address or your student number."
_UNKNOWN = "That is not on the class list. Try another of the three, or ask your teacher."
_INSECURE = "This page cannot work from an http:// address. Save it, and open the saved file."


def hand_out(worksheets: Mapping[str, Document], names: Mapping[str, str], salt: str) -> str:
    """`names` gives the student for each thing that may be typed, in NFKC and lower case."""
    # In the roster's order, the pages would tell who is who.
    pages = sorted((joined(fillable(worksheet, "")), student) for student, worksheet in worksheets.items())
    positions, entries = {student: at for at, (_, student) in enumerate(pages)}, {}
    for name, student in names.items():
        digest = hashlib.pbkdf2_hmac("sha512", name.encode(), salt.encode(), ROUNDS, HASH_BYTES)
        masked = bytes(byte ^ mask for byte, mask in zip(student.encode(), digest[16:], strict=False))
        entries[digest[:16].hex()] = positions[student], masked.hex()
    roster = {"salt": salt, "rounds": ROUNDS, "bytes": HASH_BYTES, "entries": entries}
    door = [
        tag("h1", "Your worksheet"),
        tag("label", _ASK, for_="name"),
        tag("div", text_box(id="name", required="", autofocus=""), tag("button", "Open", class_="primary")),
        tag("p", _UNKNOWN, id="unknown", class_="bad", role="alert", hidden=""),
        tag("p", _INSECURE, id="insecure", class_="bad", role="alert", hidden=""),
        tag("noscript", "This page needs JavaScript. Download it, and open it in a browser."),
    ]
    form = tag("form", joined(door), data_roster=json.dumps(roster, sort_keys=True))
    templates = (tag("template", page) for page, _ in pages)
    return one_file("Your worksheet", [form, *templates], "worksheet", "hand_out")
