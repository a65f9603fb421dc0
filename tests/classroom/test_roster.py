"""Rosters as people export them."""

from pathlib import Path

import pytest

from fwdcalc.classroom.roster import read_roster

FORM = "ID,Start time,Email,Name\n1,1/3/26 9:00,a@x.edu,Ada\n3,1/3/26 9:10,b@x.edu,Bo\n"


@pytest.mark.parametrize(
    ("roster", "id_column", "students"),
    [
        ("# week 3\nada\n\nbo,\n", "", "ada bo"),
        ("ada\n17\n18\n", "", "ada 17 18"),
        ("id,name\n17,Ada\n18,Bo\nguest,Cy\n", "", "17 18 guest"),
        ("id\n17\nGuest\n18\n", "", "17 Guest 18"),
        ("Class list\n\nName;Student ID\nQuill, Ada;17\nReed, Bo;18\n", "", "17 18"),
        ("id,name\n1,Ada\n2,Bo\n", "", "1 2"),
        ("id,name,max\nstu1,Ada,10.00\nstu2,Bo,10.00\n", "", "stu1 stu2"),
        ("Email\na@x.edu\n", "", "a@x.edu"),
        ("Hallgatói azonosító\n17\n18\n", "", "17 18"),
        ("sep=;\nNachname;Matr.-Nr.;E-Mail\nMüller;17;a@x.edu\n".encode("cp1252"), "", "17"),
        ("姓名\t学号\n王小明\t２０２６\n".encode("utf-16"), "", "2026"),
        ("Timestamp,Email Address,Name\n1/3/26 9:00,a@x.edu,Ada\n", "", "a@x.edu"),
        ("First name,ID number,Email address\nAda,,a@x.edu\n", "", "a@x.edu"),
        (FORM, "email", "a@x.edu b@x.edu"),
        (FORM, "3", "a@x.edu b@x.edu"),
        (FORM.replace("Name", "Student number"), "", "Ada Bo"),
        ("Ada,17\nBo,18\n", "2", "17 18"),
        ("Név,Kód\nAda,17\nBo,18\n", "2", "17 18"),
        ("Kód\nx17\nx18\n", "Kód", "x17 x18"),
        (
            "LastName,FirstName,ID,SIS Login ID\nPoints Possible\nQuill,Ada,41,aq\nStudent,Test,49,8f\n",
            "",
            "41",
        ),
        ("标识符,全名,状态,成绩,最高成绩,可更改,提交,评分\n参与者73,王,已提交,,12.00,是,-,-\n", "", "73"),
    ],
)
def test_read(write, roster, id_column, students):
    assert list(read_roster(Path(write("r.csv", roster)), id_column).numbers) == students.split()


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("ada\n../bo", "file's name"),
        *[(name, "file's name") for name in ("/tmp/x", "a\\b", "aux", "NUL.x", "com1", "a?b", "a*")],
        ("ada\nADA", "repeated"),
        ("a,b\nc,d", "--id-column"),
        ("ada\nQuill, Bo\ncy", "--id-column"),
        (FORM, "--id-column"),
        ("Name,Username,ID number\nAda,aq,17\n", "--id-column"),
        ("Nom;Code;Courriel\nAda;17;a@x.edu\n", "--id-column"),
        ("Kód\nx17\nx18\n", "heading or a student"),
        ("id,n\n,x", "no ID"),
        ("id,points\ns1,5\ns2,6\nTotal,11", "`Total` is unlike"),
        ("id,name,points\ns1,Ada,5\ns2,Bo,6\ntotal,,11", "`total` is unlike"),
        ("id,name\n(number),(text)\n17,Ada\n18,Bo\n19,Cy", "unlike"),
        ("id,points\ns1,5\ns2,6\nMean,5.5\nMedian,5.5\nMax,6", "`Max` is unlike"),
        ("id,points\nnumber,marks\ns1,5\ns2,6", "`number` is unlike"),
        ("ada\nbo\n2 students", "`2 students` is unlike"),
        ("id,n\n1,Quill, Ada", "more cells"),
        ('id,n\n1,"Ada\n2,"Bo"\n', "never closed"),
        ("id\nMüller".encode("cp1252"), "UTF-8"),
        (b"PK\x03\x04\0\0", "save it as CSV"),
        ("Email\n", "no students"),
        ("ada,bo,cy\n", "one ID on each line"),
        ("id   name\nx17  Ada\nx18  Bo\n", "lined up with spaces"),
    ],
)
def test_a_bad_roster_writes_nothing(cli, write, roster, cause):
    assert cause in cli("exercise 2-1 --students", write("r.txt", roster)).refusal
    assert not Path("exercise").exists()
