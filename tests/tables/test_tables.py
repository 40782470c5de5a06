import gzip
import io
import zipfile
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.tables import Area, Limits, read_table, read_tables, write_csv, write_xlsx

ROWS = [(1, "编号", "货物", "重量"), (2, "007", "黄瓜", "12"), (4, "008", "速冻水饺", "8.5")]
CSV = "编号,货物,重量\n007,黄瓜,12\n\n008,速冻水饺,8.5\n"
SMALL = Limits(rows=1000, columns=50, cells=20_000, file_bytes=1 << 20, unpacked_bytes=1 << 20)


def rows(data, **options):
    return read_table(data, **options).cells.rows()


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(fill):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        fill(book)
    return buffer.getvalue()


@pytest.mark.parametrize("separator", [",", "\t", ";", "|", "::", "，", " ", "   ", " , "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_separator_and_line_end(separator, line_end):
    assert rows(CSV.replace(",", separator).replace("\n", line_end).encode()) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_any_encoding(encoding):
    assert rows(CSV.encode(encoding)) == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,origin,goods\nC0,眉山,14±1℃", "utf-8"),
        ("id,origin,goods\nC0,玉林,鲜奶", "utf-8"),
        ("id,origin,goods\nC0,莆田市,14±1℃\nC1,枣庄市,14±1℃\nC2,邯郸市,apple\nC3,临夏回族自治州,14±1℃", "gbk"),
        ("user,item\nJosé,Amélie\nBjörn,Léon", "cp1252"),
    ],
)
def test_short_files_of_codes_and_signs(text, encoding):
    assert [",".join(row[1:]) for row in rows(text.encode(encoding))] == text.split("\n")


def test_packed_files():
    assert rows(gzip.compress(CSV.encode())) == rows(zipped(a=CSV)) == ROWS
    with pytest.raises(InputError, match="holds 2 files"):
        read_table(zipped(a=CSV, b=CSV))


def test_a_decimal_comma_is_no_separator():
    assert rows(b"1;2;3,5\n1;3;4,5\n") == [(1, "1", "2", "3,5"), (2, "1", "3", "4,5")]


def test_comments_are_left_out_only_on_request():
    data = b"# a, b\n1,2\n#x\n3,4\n"
    assert rows(data, comments=True) == [(2, "1", "2"), (4, "3", "4")]
    assert len(rows(data)) == 4


def test_quotes_as_people_type_them():
    assert rows(b'a,5" pipe,c\nd, "e,f" ,g\n') == [(1, "a", '5" pipe', "c"), (2, "d", "e,f", "g")]
    assert rows(b'"a\nb",c\nd,""\n') == [(1, "a\nb", "c"), (2, "d", None)]
    with pytest.raises(InputError, match="quotation mark"):
        read_table(b'a,"b\nc,d\n')


def test_a_wide_row_far_down_loses_nothing():
    assert rows(b"1,2\n" * 20_000 + b"1,2,3\n")[-2:] == [(20_000, "1", "2", None), (20_001, "1", "2", "3")]


def test_parquet_names_are_the_first_row():
    buffer = io.BytesIO()
    pl.DataFrame({"user": [7], "rating": [3.5]}).write_parquet(buffer)
    assert rows(buffer.getvalue()) == [(1, "user", "rating"), (2, "7", "3.5")]


def test_xlsx_keeps_positions_merged_cells_and_errors():
    def fill(book):
        book.add_worksheet("empty")
        sheet = book.add_worksheet("货源")
        sheet.merge_range("B2:B3", "郑州")
        sheet.write("C2", 12.0)
        sheet.write_formula("C3", "=1/0", None, "#DIV/0!")
        hidden = book.add_worksheet("hidden")
        hidden.write("A1", "x")
        hidden.hide()

    (table,) = read_tables(workbook(fill))
    assert (table.sheet, table.columns, table.merged) == ("货源", ["B", "C"], (Area("B", 2, 3),))
    assert table.cells.rows() == [(2, "郑州", "12"), (3, "郑州", "#DIV/0!")]


def test_xls_keeps_merged_cells_and_dates():
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("货源")
    sheet.write_merge(0, 1, 0, 0, "郑州")
    sheet.write(0, 1, 12.0)
    sheet.write(1, 1, datetime.fromisoformat("2027-01-05 08:00"), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.save(buffer)
    assert rows(buffer.getvalue()) == [(1, "郑州", "12"), (2, "郑州", "2027-01-05 08:00:00")]


def corners(book):
    sheet = book.add_worksheet()
    sheet.write("A1", 1)
    sheet.write("XFD1048576", 1)


def one_long_text_everywhere(book):
    book.add_worksheet().write_column("A1", ["x" * 30_000] * 900)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"1,2\n" * 1001, "more rows"),
        (b'"1",2\n' * 1001, "more rows"),
        (b"1," * 60, "more columns"),
        ((b"1," * 40 + b"\n") * 900, "more cells"),
        (b"1" * (2 << 20), "over the limit"),
        (gzip.compress(b"1" * (2 << 20)), "unpacks to"),
        (zipped(a="1" * (2 << 20)), "unpacks to"),
        (workbook(corners), "more rows"),
        (workbook(one_long_text_everywhere), "unpacks to"),
        (workbook(corners)[:900], "damaged"),
        (b" \n,,\n", "empty"),
        (b"<html><table>", "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data, limits=SMALL)


@given(st.sampled_from([b"", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"a,b\n"]), st.binary(max_size=60))
def test_any_bytes_give_a_table_or_a_clear_error(start, rest):
    try:
        assert read_table(start + rest).cells.height
    except InputError as error:
        assert str(error).endswith(".")


def test_formulas_stay_text():
    cells = ["=1+1", "@SUM(A1)", -18, date(2027, 1, 5)]
    sheet = openpyxl.load_workbook(io.BytesIO(write_xlsx(list("abcd"), [cells]))).active
    assert [cell.data_type for cell in sheet[2]] == ["s", "s", "n", "d"]
    assert write_csv(list("abcd"), [cells]) == b"\xef\xbb\xbfa,b,c,d\r\n'=1+1,'@SUM(A1),-18,2027-01-05\r\n"


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@given(st.lists(st.text("'=+-@\",;冷a1 \n<r>/", min_size=1).map(str.strip).filter(bool), min_size=3, max_size=3))
def test_written_text_reads_back_the_same(write, cells):
    assert rows(write(["甲", "乙", "丙"], [cells]))[1] == (2, *cells)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id,origin,destination,goods,weight_t,temp,pickup\nC0,Wuhan,Beijing,黄瓜,8,-18,2027-01-05", "gbk"),
        ("id,origin,goods,note\nC0,Wuhan,apple,Léon", "cp1252"),
    ],
)
def test_too_few_characters_to_tell_the_encoding_are_not_guessed_at(text, encoding):
    with pytest.raises(InputError, match="GBK or in Windows-1252"):
        read_table(text.encode(encoding))
    assert ",".join(read_table(text.encode(encoding), encoding=encoding).cells.row(1)[1:]) == text.split("\n")[1]
