from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.model.changes import find_changes
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.model.naming import name_parts, phrase, short_title
from ecf_core.training.atlas import chart_clusters
from ecf_core.training.true_tags import true_tags

FILMS = {
    "Goldfinger": "1960s|Action",
    "Thunderball": "1960s|Action",
    "Alien": "Horror|Sci-Fi",
    "Thing, The": "Horror|Sci-Fi",
    "Amadeus": "",
    "Gandhi": "",
    "Heat": "Action|Crime",
}


def charted(clusters, films=FILMS, earlier=None):
    """A model whose clusters have these members and weights. Each film has one fan."""
    items = pd.DataFrame({"item": list(films), "title": list(films), "tags": list(films.values())})
    data = ecf.read_dataset(pd.DataFrame({"user": [f"u{f}" for f in films], "item": list(films)}), items)
    weights = pd.DataFrame(clusters, columns=data.items).fillna(0).to_numpy(np.float32).T
    labels = true_tags(csr_array(weights), data)
    forest = Forest.from_tables(csr_array(weights), weights, labels, 1, 2, "mean_relu")
    return Model(data=data, forest=forest, atlas=chart_clusters(data, forest, earlier))


BOND, SPACE, LIVES = (
    {"Goldfinger": 2, "Thunderball": 1},
    {"Alien": 2, "Thing, The": 1},
    {"Amadeus": 2, "Gandhi": 1},
)


@pytest.mark.parametrize(
    ("title", "short"),
    [
        ("Matrix, The (1999)", "The Matrix"),
        ("Mockingjay (The Hunger Games, #3)", "Mockingjay"),
        ("(500) Days of Summer (2009)", "(500) Days of Summer"),
        ("PINK REGENCY TEACUP", "Pink Regency Teacup"),
        ("AC/DC", "AC/DC"),
        ("Dr. Strangelove: How I Learned to Stop Worrying and Love the Bomb", "Dr. Strangelove"),
        ("x" * 5000, "x" * 39 + "…"),
    ],
)
def test_short_titles(title, short):
    assert short_title(title) == short


def test_a_phrase_puts_the_period_first():
    assert phrase(["action", "1960s"]) == "1960s Action"
    assert phrase(["classic rock", "blues"]) == "Classic Rock & Blues"


def test_an_example_has_all_the_tags_of_its_name():
    # The 1960s and Horror are both strong here, but no film is 1960s Horror.
    model = charted([{"Goldfinger": 1, "Alien": 1}] * 3)
    assert {"1960s", "Horror"} <= set(model.forest.labels[0])
    assert sorted(model.names) == [
        "1960s Action, like Goldfinger",
        "Action, like Goldfinger",
        "Horror, like Alien",
    ]


def test_names_are_distinct_and_a_cluster_without_tags_is_named_by_its_members():
    assert charted([BOND, SPACE, LIVES]).names.tolist() == [
        "1960s Action, like Goldfinger",
        "Horror, like Alien",
        "Like Amadeus and Gandhi",
    ]
    names = charted([BOND] * 9 + [{}, {}]).names.tolist()
    assert len(set(names)) == 11 and "1960s Action, like Thunderball" in names
    assert not any("#" in name or "Untagged" in name for name in names)


def test_a_name_leaves_out_a_weak_tag(tiny):
    # Soul is on 2 of cluster 0's 8 units of weight, and folk on 4.5 of cluster 1's 5.5.
    assert [name.split(",")[0] for name in tiny.names] == ["Jazz", "Soul & Folk", "Metal"]


def test_the_cluster_of_popularity_is_named_as_such(run):
    centres = run.forest.voting.centres.copy()
    centres[0] = 0
    forest = replace(run.forest, voting=replace(run.forest.voting, centres=centres))
    assert chart_clusters(run.data, forest)["name"][0] == "Widely liked"


def test_no_two_clusters_share_a_place_and_islands_do_not_overlap(run):
    atlas = run.model.atlas
    places = (atlas["x"] + 1j * atlas["y"]).to_numpy()
    apart, tastes = abs(places[:, None] - places), atlas["broad_taste"].to_numpy()
    assert len(set(places)) == len(places)
    assert apart[tastes[:, None] != tastes].min() > 0.2


def test_an_update_keeps_names_and_places_and_reports_its_changes():
    old = charted([BOND, SPACE, LIVES, {"Heat": 1}])
    later = [{"Goldfinger": 1, "Thunderball": 1.2}, {}, {"Gandhi": 1}, {"Heat": 1}, {"Thunderball": 1}]
    new = charted(later, earlier=old)
    columns = ["name", "x", "y", "broad_taste", "broad_name"]
    assert new.atlas[columns][:4].equals(old.atlas[columns])
    places = (new.atlas["x"] + 1j * new.atlas["y"]).to_numpy()
    assert abs(places[:4] - places[4]).argmin() == 0 and places[4] != places[0]
    assert new.atlas["name"].is_unique

    changes = find_changes(old, new)
    table = changes.table(new)
    assert dict(zip(table["cluster"], table["change"], strict=True)) == {
        4: "born",
        1: "retired",
        2: "drifted",
        0: "kept",
        3: "kept",
    }
    assert table.set_index("cluster")["similarity"][2] == pytest.approx(5**-0.5)
    assert find_changes(old, replace(old)).lists_moved == 0


def test_every_form_of_name_gives_up_the_title_that_it_quotes():
    for clusters, title in (([BOND] * 20, "goldfinger"), ([LIVES] * 9, "amadeus")):
        for name in charted(clusters).names:
            assert (title in name_parts(name)) == (title in name.lower())


def test_an_update_names_no_forgotten_item_and_no_hidden_tag():
    old = charted([BOND, SPACE, LIVES])
    films = {film: tags.replace("Horror|", "") for film, tags in FILMS.items() if film != "Gandhi"}
    new = charted([BOND, SPACE, {"Amadeus": 1}], films, old)
    assert new.names.tolist() == [old.names[0], "Sci-Fi, like Alien", "Like Amadeus"]
    assert "Gandhi" not in new.atlas.to_csv() and "Horror" not in new.atlas.to_csv()
