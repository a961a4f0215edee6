"""Models and settings measured on one split, two runs side by side, and the paper's own figures."""

from ecf_app.compare import results
from ecf_app.compare.measure import show_measure
from ecf_app.compare.published import show_published
from ecf_app.compare.studies import follow_finished_job, pick_study, show_commands
from ecf_app.compare.sweeps import show_sweeps
from ecf_app.compare.two_runs import show_two_runs
from ecf_app.widgets import text
from ecf_app.widgets.views import pick_view

STUDY_VIEWS = {
    "Accuracy": results.show_accuracy,
    "Explanations": results.show_explanations,
    "Clusters": results.show_clusters,
    "Sweeps": show_sweeps,
    "Training": results.show_training,
}
OTHER_VIEWS = {"Two runs": show_two_runs, "Published": show_published, "Measure": show_measure}
VIEWS = [*STUDY_VIEWS, *OTHER_VIEWS]

text.page_title("Compare", "What ECF gains and loses beside other models, and what each setting changes.")
follow_finished_job()
view = pick_view(VIEWS, clears=["metric"])
if view in OTHER_VIEWS:
    OTHER_VIEWS[view]()
elif study := pick_study():
    STUDY_VIEWS[view](study)
    results.show_unmeasured(study)
    show_commands(study)
