import json

import openpyxl
import pandas as pd
import pytest

import netsim as ns
from netsim import limits

CLEAN = "subject,condition,correct,rt\n007,célèbre,1,0.5\n007,new,0,0.625\n8,new,1,1.25\n"
EXPECTED = pd.DataFrame(
    {
        "subject": ["007", "007", "8"],
        "condition": ["célèbre", "new", "new"],
        "correct": [True, False, True],
        "rt": [0.5, 0.625, 1.25],
    }
)
RECORDS = EXPECTED.to_dict("records")
HEADER, BODY = CLEAN.split("\n", 1)
SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": CLEAN.replace(",", "    ").replace("\n", "\n  "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "cut short": CLEAN + "8,ne",
    "padded by a crash": CLEAN + "\0" * 40,
    "a stray NUL": CLEAN.replace("new,0", "new\0,0"),
    "no last line end": CLEAN.rstrip(),
    "title": "Reaction times, study 2\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "units row": f"{HEADER}\n,,,(s)\n{BODY}",
    "pasted header": CLEAN.replace("8,", f"{HEADER}\n8,"),
    "commented header": "# " + CLEAN,
    "commented header and spaces": "# " + CLEAN.replace(",", " "),
    "JSON": json.dumps(RECORDS),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON wrapped": json.dumps({"trials": RECORDS}),
    "JSON columns": json.dumps(EXPECTED.to_dict("list")),
    "JSON from pandas": EXPECTED.to_json(),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_trials(read, name):
    pd.testing.assert_frame_equal(read(SPELLINGS[name]), EXPECTED)


def test_rows_that_are_not_data_are_counted(read, capsys):
    read("Study 2\n\n" + CLEAN.replace("8,", "\n8,"))
    account = capsys.readouterr().err
    assert "2 rows above the header" in account
    assert "1 row with nothing" in account


def test_quiet_gives_no_account(read, capsys):
    read(CLEAN, quiet=True)
    assert capsys.readouterr() == ("", "")


def test_another_encoding_can_be_named(read):
    trials = read(
        CLEAN.replace("new", "новое").replace("célèbre", "x").encode("cp1251"), encoding="cp1251"
    )
    assert trials.condition[1] == "новое"


def test_a_headerless_file_keeps_its_first_row(read):
    with pytest.raises(ns.DataError, match=r"no header.*--columns"):
        read(BODY)
    pd.testing.assert_frame_equal(read(BODY, columns=HEADER.split(",")), EXPECTED)


def test_row_names_from_r_do_not_shift_the_columns(read):
    trials = read('"rt" "correct"\n"1" 0.5 1\n"2" 0.6 0\n')
    assert trials.rt.tolist() == [0.5, 0.6]


def test_fast_dm(read):
    trials = read("# RESPONSE TIME\n\t1\t0.654\n    0\t0.687\n\t0\t0.564\n", upper=1)
    assert trials.correct.tolist() == trials.response.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no trials"),
        (CLEAN.replace(".", ","), "more cells than the header"),
        (CLEAN + BODY * 30 + "8,new,1,1,25\n", "line 95"),
        ("rt block correct\n0.5 1 1\n0.6 1\n", "Row 3 has too few cells"),
        ('word,acc,rt\n"a,1,0.5\nb,1,0.5\nc",0,0.6\n', "stray quotation mark in row 2"),
        ('[{"rt": 1,', "JSON is broken"),
        ("*** Header Start ***\nLevelName: Trial\n".encode("utf-16"), "E-Prime.*no RTs"),
        (bytes(range(256)), "Cannot read"),
    ],
)
def test_a_broken_file_gets_its_cause(read, content, message):
    with pytest.raises(ns.DataError, match=message):
        read(content)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(ns.LimitError):
        read(CLEAN)


def test_a_workbook_with_notes_and_merged_cells(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "study.xlsx"
    book.active.append(["Collected in spring"])
    sheet = book.create_sheet("data")
    for row in [["Study 2"], [], list(EXPECTED), *EXPECTED.itertuples(index=False)]:
        sheet.append(list(row))
    sheet.merge_cells("B5:B6")
    book.save(path)
    pd.testing.assert_frame_equal(ns.read_trials(path), EXPECTED)

    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(ns.DataError, match="--sheet"):
        ns.read_trials(path)
    pd.testing.assert_frame_equal(ns.read_trials(path, sheet="data"), EXPECTED)
