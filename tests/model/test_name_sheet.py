import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.errors import EcfError


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_names_go_through_a_spreadsheet_and_back(saved, tmp_path):
    first, second, third, fourth = saved.clusters()["cluster"][:4]
    saved.rename_clusters({first: "=Stays", second: "Goes"})
    path = tmp_path / "names.csv"
    assert main(["names", "--out", str(path)]) == 0
    sheet = read(path).set_index("cluster")
    assert sheet["name"][str(first)] == "'=Stays"
    assert saved.import_names(path) == 0

    saved.rename_cluster(fourth, "Named meanwhile")
    sheet.loc[[str(second), str(third)], "name"] = ["", "Café; crème"]
    sheet.to_csv(path, sep=";", encoding="utf-16")
    assert main(["names", "--import", str(path)]) == 0
    names = ecf.load(saved.folder).model.given_names
    assert names == {first: "=Stays", third: "Café; crème", fourth: "Named meanwhile"}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"cluster": [0, 99999], "name": ["Fine", "Lost"]}, "Unknown cluster"),
        ({"cluster": [0, 0], "name": ["One", "Other"]}, "two names"),
        ({"cluster": [0], "name": ["Mine"], "automatic_name": ["Another run's"]}, "run that it came from"),
        ({"cluster": [0], "title": ["Mine"]}, "needs the columns"),
    ],
)
def test_a_bad_sheet_changes_nothing(saved, columns, message):
    with pytest.raises(EcfError, match=message):
        saved.import_names(pd.DataFrame(columns))
    assert not ecf.load(saved.folder).model.given_names
