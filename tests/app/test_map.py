import pytest

from ecf_core.figures.bars import tag_share_bars
from ecf_core.model.browse import tag_share_table


def dots(figure):
    return next(trace for trace in figure.data if trace.name == "dots")


def test_the_map_names_every_broad_taste_and_sizes_every_cluster_by_audience(run):
    figure, clusters = run.map(), run.clusters()
    sizes = dots(figure).marker.size.tolist()
    assert len(sizes) == len(clusters) and sizes == sorted(sizes, reverse=True)
    assert dots(figure).marker.color.tolist() == clusters["broad_taste"].tolist()
    written = [text.replace("<br>", " ").replace("&amp;", "&") for text in figure.data[-1].text]
    assert written == run.broad_tastes()["name"].tolist()


def test_in_a_search_only_the_lit_dots_respond(run):
    for search in ("jazz", "no such thing"):
        responding = [trace for trace in run.map(search).data if trace.hoverinfo != "skip"]
        numbers = [number for trace in responding for _, number in trace.customdata]
        assert numbers == run.clusters(search)["cluster"].tolist()


def test_a_broad_tastes_map_has_its_niches(run):
    assert [n for _, n in dots(run.map(broad_taste=1)).customdata] == run.niches(1)["cluster"].tolist()


def test_tag_bars_set_the_cluster_against_the_catalogue(tiny):
    bars = {trace.name: trace.x for trace in tag_share_bars(tag_share_table(tiny, 0)).data}
    assert bars["Members, by count"] == (0.75, 0.5)
    assert bars["Whole catalogue"] == pytest.approx((0.6, 0.4))
