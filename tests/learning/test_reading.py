import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from frostlane.cf import DataWarning, InputError, Ratings
from frostlane.tables import write_xlsx

ROWS = [(1, 101, 5.0), (1, 102, 3.5), (2, 101, 0.0)]
BODY = "1,101,5\n1,102,3.5\n2,101,0\n"


def rows(content, **options):
    return Ratings.read(content.encode() if isinstance(content, str) else content, **options).to_frame().rows()


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        BODY.replace(",", "\t"),
        BODY.replace(",", "::"),
        BODY.replace(",", "   "),
        BODY.replace(",", ";").replace(".", ","),
        BODY.replace("\n", "\r\n\r\n"),
        "userId,movieId,rating\n" + BODY,
        "carrier,lane,mark\n" + BODY,
        "用户,商品,评分\n" + BODY.replace("3.5", "３.５"),
        "Ratings\nExported:,today\n\nuser,item,rating\n" + BODY,
        "1.000e+00 1.010e+02 5.000e+00\n1.000e+00 1.020e+02 3.500e+00\n2.000e+00 1.010e+02 0.000e+00\n",
        "１,１０１,５\n1,102,3.5\n2,101,0\n",
        "Ratings of this year\n" + BODY,
        '# a comment, with "quotes\n1,101,5\n# another\n1,102,3.5\n2,101,0\n',
        "# item,user,rating\n101,1,5\n102,1,3.5\n101,2,0\n",
        "rating,item,user,note\n5,101,1,a\n3.5,102,1,\n0,101,2,c\n",
        ",user,item,rating\n0,1.0,101,5\n1,1.0,102,3.5\n2,2.0,101,0\n",
        "user,item,rating\n1,101,5\nuser,item,rating\n1,102,3.5\n2,101,0\n",
    ],
)
def test_every_spelling_of_a_file_gives_the_same_ratings(text):
    assert rows(text) == ROWS


def test_gzip_zip_excel_and_parquet_give_the_same_ratings():
    zipped, parquet = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("ratings.csv", BODY)
    pl.DataFrame(ROWS, ["user", "item", "rating"], orient="row").write_parquet(parquet)
    workbook = write_xlsx(["user", "item", "rating"], ROWS)
    for content in (gzip.compress(BODY.encode()), zipped.getvalue(), workbook, parquet.getvalue()):
        assert rows(content) == ROWS


def test_a_sheet_of_notes_is_passed_over_but_a_second_sheet_of_ratings_is_asked_about():
    def workbook(**sheets):
        with Workbook(content := io.BytesIO()) as book:
            for name, table in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(table):
                    sheet.write_row(number, 0, row)
        return content.getvalue()

    headed = [("user", "item", "rating"), *ROWS]
    assert rows(workbook(notes=[("Version", 2)], data=headed)) == ROWS
    with pytest.raises(InputError, match=r"May, June\. Name one with sheet="):
        rows(workbook(May=headed, June=headed[:2]))
    assert rows(workbook(May=headed, June=headed[:2]), sheet="June") == ROWS[:1]


def test_leading_zeros_stay_and_plain_numbers_become_numbers():
    assert rows("1::007::4\n2::7::5\n") == [(1, "007", 4), (2, "7", 5)]


def test_text_ids_need_no_header():
    assert rows("ann,tea,4\nbo,jam,2\n") == [("ann", "tea", 4), ("bo", "jam", 2)]
    assert rows("ann,tea\nbo,tea\n") == [("ann", "tea", 1), ("bo", "tea", 1)]


def test_in_mahouts_format_the_last_line_wins_and_a_blank_deletes():
    with pytest.warns(DataWarning):
        found = rows("1,101,5,900\n1,102,1,900\n1,101,2,100\n1,102,\n2,101,3,100\n")
    assert [row[:3] for row in found] == [(1, 101, 2), (2, 101, 3)]


def test_mahouts_likes_may_have_times():
    assert rows("1,101,,900\n2,101,,100\n") == [(1, 101, 1, 900), (2, 101, 1, 100)]


def test_a_column_of_counts_adds_up():
    assert rows("user,song,plays\n1,1,2\n1,1,3\n2,1,1\n") == [(1, 1, 5), (2, 1, 1)]


def test_a_footer_is_left_out_with_a_warning():
    with pytest.warns(DataWarning, match="Row 5 .*footer"):
        assert rows(f"user,item,rating\n{BODY}Total,,8.5\n") == ROWS


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-25 14:30",
        "2024-03-25T22:30:00+08:00",
        "2024/3/25 14:30:00",
        "3/25/2024 2:30 PM",
        "25.03.24 14:30",
        "45376.6041666667",
        '"1,711,377,000"',
    ],
)
def test_dates_become_seconds(time):
    assert rows(f"user,item,rating,date\n1,1,5,{time}\n")[0][3] == datetime(2024, 3, 25, 14, 30, tzinfo=UTC).timestamp()


def test_a_doubtful_date_is_dropped_only_if_nothing_depends_on_it():
    text = "user,item,rating,date\n1,1,5,01/02/2024\n1,2,3,02/01/2024\n"
    with pytest.warns(DataWarning, match="either way round"):
        assert rows(text) == [(1, 1, 5), (1, 2, 3)]
    repeated = text.replace("1,2,3", "1,1,3")
    with pytest.raises(InputError, match=r"Row 2 .*date_format="):
        rows(repeated)
    assert rows(repeated, date_format="%d/%m/%Y", repeats="latest")[0][2] == 5
    assert rows(repeated, date_format="%m/%d/%Y", repeats="latest")[0][2] == 3


@pytest.mark.parametrize(
    ("text", "message", "options", "first"),
    [
        ("a,b,c,d,e\n1,2,3,4,5\n", "Name the columns", {"user": "B", "item": "e", "rating": 1}, (2, 5, 1)),
        (",who,what,mark\n0,1,2,3\n", "Name the columns", {"user": "who", "item": "what", "rating": 4}, (1, 2, 3)),
        ("1,2,3,4,5\n", "5 columns and no header", {"user": 5, "item": 4, "rating": 3}, (5, 4, 3)),
        ("user,item,rating,score\n1,2,3,4\n", "could be the rating", {"rating": "score"}, (1, 2, 4)),
        ("item,user,price\n1,2,3\n", "Is 'price' the rating", {"rating": "none"}, (2, 1, 1)),
        ("1,2,1700000000\n", "looks like a time", {"time": 3}, (1, 2, 1, 1.7e9)),
        ("ann,tea\nbo,jam\n", "header or data", {"header": False}, ("ann", "tea", 1)),
        ("user;item;plays\n1;1;1.234\n1;2;7\n", "decimals or thousands", {"decimal": ","}, (1, 1, 1234)),
        ("user,item,rating\n1,1,\n1,2,4\n", "Row 2 has no rating", {"blanks": "skip"}, (1, 2, 4)),
        ("user,item,rating\n1,1,NULL\n1,2,4\n", "Row 2 has the rating 'NULL'", {"blanks": "skip"}, (1, 2, 4)),
        ("user,item,rating\n#a,1,2\nb,1,4\n", "comment or data", {"comments": False}, ("#a", 1, 2)),
    ],
)
def test_what_is_unsafe_to_guess_is_asked_and_the_option_answers(text, message, options, first):
    with pytest.raises(InputError, match=message):
        rows(text)
    assert rows(text, **options)[0] == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item,rating\n", "no rows of data"),
        ("1\n2\n", "only one was found"),
        ("1,101,n/a\n1,102,4\n", "Row 1 has the rating 'n/a'"),
        ("user,item,rating\n\n1,1,4\n,2,4\n", "Row 4 has no user"),
        ("user,item,rating\n1,1,4\n1,2,3,5\n", "Row 3 has more cells than the header"),
        ("1,1,4\n1,2,3,5\n1,3,2\n", r"Row 1 \(and 1 more\) has no time"),
        ("user,item,rating\n1,1,4\nNULL,1,4\n", "Row 3 has no user, only 'NULL'"),
        ("user,item,rating\n1,1,inf\n", "the limit"),
        ("user,item,rating\n1,9.78044E+12,3\n", "a spreadsheet has rounded"),
    ],
)
def test_a_bad_file_is_refused_with_its_row_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)


@pytest.mark.filterwarnings("ignore::frostlane.cf.DataWarning")
@given(
    st.lists(st.lists(st.sampled_from(["", "1", "2.5", "user", "item", "#", "x", "1/2/03"]), max_size=5), max_size=5)
)
def test_any_table_gives_ratings_or_a_clear_error(table):
    try:
        assert len(rows("\n".join(map(",".join, table)))) > 0
    except InputError as error:
        assert len(str(error)) > 10


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        connection.execute("CREATE TABLE taste_preferences (user_id BIGINT, item_id BIGINT, preference FLOAT)")
        connection.executemany("INSERT INTO taste_preferences VALUES (?, ?, ?)", ROWS)
        connection.execute('CREATE VIEW "odd; name" AS SELECT item_id "a b", user_id c FROM taste_preferences')
    return f"sqlite:///{tmp_path / 'shop.db'}"


def test_mahouts_table_is_read_by_url(database):
    assert Ratings.read(database).to_frame().rows() == ROWS


def test_any_table_and_columns_can_be_named(database):
    likes = Ratings.read(database, table="odd; name", user="c", item="a b")
    assert likes.to_frame().rows() == [(user, item, 1) for user, item, _ in ROWS]


def test_a_wrong_table_or_database_is_named_and_nothing_is_created(database, tmp_path):
    with pytest.raises(InputError, match="has no table 'x; DROP"):
        Ratings.read(database, table="x; DROP TABLE taste_preferences")
    with pytest.raises(InputError, match="no SQLite database"):
        Ratings.read(f"sqlite:///{tmp_path / 'other.db'}")
    assert [path.name for path in tmp_path.iterdir()] == ["shop.db"]


def test_a_password_is_not_shown():
    with pytest.raises(InputError) as refused:
        Ratings.read("nosuchkind://ann:hunter2@localhost/shop?password=hunter2")
    assert "ann" in str(refused.value) and "hunter2" not in str(refused.value)
