"""One self-contained HTML page of a store or an evaluation."""

from scene_reasoning.outputs.report.page import check_page, write_report

__all__ = ["check_page", "write_report"]
