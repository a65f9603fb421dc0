"""A problem as the fragment of an address: its format, a dot, and its boxes as JSON, through zlib and Base64.

zlib's checksum means that a link which was cut or changed is refused, and never opens with other numbers.
"""

import base64
import json
import re
import zlib

from fwdcalc.errors import InputError
from fwdcalc.web.problem import Problem

FORMAT = 1
MAX_LINK, MAX_JSON = 50_000, 200_000  # characters


def link_to(problem: Problem) -> str:
    data = json.dumps(problem.typed, separators=(",", ":")).encode()
    link = f"{FORMAT}.{base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip('=')}"
    if len(data) > MAX_JSON or len(link) > MAX_LINK:
        raise InputError("these boxes hold too much text for a link")
    return link


def problem_in(link: str) -> Problem:
    if len(link) > MAX_LINK:
        raise InputError(f"this link is over the limit of {MAX_LINK:,} characters")
    damaged = InputError("this link is damaged", hint="it may have been cut short, so copy all of it again")
    # A full stop or a bracket may have come along at its end.
    match = re.match(r"([0-9]{1,4})\.([-\w]+)", link, re.ASCII)
    if match and int(match[1]) > FORMAT:
        raise InputError("this link is from a later fwdcalc", hint="upgrade this one")
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.urlsafe_b64decode(f"{match[2] if match else ''}==="), MAX_JSON + 1)
        typed = json.loads(data) if unpacker.eof else None
    except (ValueError, RecursionError, zlib.error):
        raise damaged from None
    if not isinstance(typed, dict) or not all(isinstance(text, str) for text in typed.values()):
        raise damaged
    if typed.keys() - (problem := Problem(typed)).keys():
        raise InputError("this link has more in it than this fwdcalc knows of", hint="upgrade this one")
    return problem
