"""The course systems. Each has a module that knows its table of students, and its names for their files."""

from fwdcalc.classroom.systems import canvas, moodle
from fwdcalc.classroom.systems.records import Export, SystemName
from fwdcalc.classroom.table import CsvFile


def system_export(table: CsvFile) -> Export | None:
    if not (rows := table.from_header):
        return None
    return canvas.export(table, rows[0], rows[1:]) or moodle.export(table, rows[0], rows[1:])


def system_name(path: str) -> SystemName | None:
    """Moodle is asked first, since a student may give their own file a name like one of Canvas's."""
    return moodle.system_name(path) or canvas.system_name(path)
