"""The names of the students' reports, in a folder or in a zip that the course system takes back."""

from collections.abc import Sequence

from fwdcalc.classroom.folder import harmless_name
from fwdcalc.classroom.submissions import Submission
from fwdcalc.core.sheet import student_key
from fwdcalc.errors import listed, note


def report_names(entries: Sequence[Submission], for_system: bool) -> dict[str, str]:
    """The name of each student's report. A system takes one back only from those who sent it a file."""
    entries = [entry for entry in entries if not entry.is_stray]
    for_system &= any(file.system for entry in entries for file in entry.files)
    names, taken, by_hand = {}, set[str](), []
    for entry in (entry for entry in entries if entry.files or not for_system):
        sent = [file.system for file in (entry.sheet, *entry.files) if for_system and file and file.system]
        system = max(sent, key=lambda each: each.takes_feedback, default=None)
        parts = system.feedback.split("/") if system else [f"{entry.student}.txt"]
        name = "/".join(map(harmless_name, parts))
        while student_key(name) in taken:  # two odd names can have one harmless form
            name = f"-{name}"
        taken.add(student_key(name))
        names[entry.student] = name
        if for_system and not (system and system.takes_feedback):
            by_hand.append(entry.student)
    if by_hand:
        who = listed(by_hand, len(by_hand))
        note(f"the system takes a report back only for an uploaded file, so send these yourself: {who}")
    return names
