"""What a roster's heading says its column holds, in the languages that fwdcalc knows."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(map(bare, text.split(",")))


def bare(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation: `E-Mail` is `email`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading.casefold()))


IDS = _words("id, student id")
OTHER_IDS = _words(
    "student number, student no, student nr, id number, user id, username, login, login id, netid, sid,"
    "sis user id, sis login id, org defined id, matriculation number, registration number,"
    "roll number, roll no, candidate number, Matrikelnummer, Matrikelnr, Matr.-Nr., ID-Nummer, Benutzername,"
    "Anmeldename, Kennung, numéro étudiant, numéro d'étudiant, n° étudiant, numéro d'identification,"
    "identifiant, matricule, matrícula, número de estudiante, número de ID, número de aluno, identificador,"
    "usuario, matricola, studentnummer, opiskelijanumero, numer albumu, nr indeksu, öğrenci no,"
    "öğrenci numarası, логин, 学号, 學號, 学籍番号, 学生番号, 학번, الرقم الجامعي"
)
NOT_IDS = _words(
    "student, students, name, names, full name, student name, first name, last name, surname, email, emails,"
    "email address, mail, user, section, group, timestamp,"
    "identifier, Vorname, Nachname, E-Mail-Adresse, nom, prénom,"
    "courriel, adresse de courriel, étudiant, nombre, apellidos, correo, correo electrónico, estudiante,"
    "alumno, nome, cognome, aluno, naam, имя, фамилия, студент, 姓名, 邮箱, 氏名, 名前, メールアドレス, 이름"
)
KNOWN = IDS | OTHER_IDS | NOT_IDS
