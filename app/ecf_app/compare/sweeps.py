"""A metric against one setting, or against two."""

import streamlit as st

from ecf_app import escape, url
from ecf_app.compare import findings
from ecf_app.compare.metrics import METRICS, metric_columns, name_of, pick_metric
from ecf_app.figures.sweeps import heat_map, setting_lines
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.tables import show_table
from ecf_core import Settings
from ecf_core.experiments import Plan, Study, plan_table, setting_texts


def setting_title(name: str) -> str:
    about = Settings.model_fields.get(name)
    return about.title if about and about.title else name


def sweep_title(plan: Plan) -> str:
    recipe = next(iter(plan.candidates.values())).model
    return f"{recipe}: {' × '.join(map(setting_title, plan.varied))}"


def show_sweeps(study: Study) -> None:
    sweeps = [plan for plan in study.plans if plan.varied]
    if not sweeps:
        st.info("No sweep has been run on this split yet. Start one under **Measure**.")
        return
    places = range(len(sweeps))[::-1]  # the latest first
    place = url.choice("sweep", places)
    plan = sweeps[place]
    table = plan_table(study, plan)
    metrics = [metric for metric in METRICS if metric in table]
    axes = {name: setting_title(name) for name in plan.varied}
    if metrics:
        findings.show(findings.sweep(table, axes, url.choice("metric", metrics)))
    with st.container(horizontal=True):
        titles = [f"{number}. {sweep_title(sweep)}" for number, sweep in enumerate(sweeps, 1)]
        st.selectbox("Sweep", places, format_func=titles.__getitem__, width=420, **url.tied("sweep", place))
        metric = pick_metric("Metric", metrics) if metrics else None
    st.code(plan.command, language=None, wrap_lines=True)
    if missing := (table["seeds"] == 0).sum():
        st.caption(escape.markdown(f"{missing} of {len(table)} combinations have not been run."))
    if metric is None:
        return
    placed = table.dropna(subset=list(axes))
    if len(placed) < len(table):
        st.caption("What an automatic setting came to is not known here, so its row is in the table alone.")
    if len(placed):
        with st.grid(2 if len(axes) == 2 else 1, min_column_width=380):
            if len(axes) == 2:
                show_chart(heat_map(placed, axes, metric), f"{name_of(metric)} as a heat map")
            lines = setting_lines(placed, axes, metric, name_of(metric))
            show_chart(lines, f"{name_of(metric)} against the setting")
    shown = [
        name for name in (metric, "ndcg@20", "paths", "top3_share", "coverage", "overall") if name in table
    ]
    if "automatic" in table:
        table = table.assign(**{name: setting_texts(table, name) for name in axes})
    show_table(table, "sweep", {**axes, **metric_columns(shown)}, rows=12)
