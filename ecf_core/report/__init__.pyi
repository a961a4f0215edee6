# What the app may use.
from .page import report_html as report_html
