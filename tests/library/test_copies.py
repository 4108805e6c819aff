from pipeline.library.copies import count_distinct
from tests.support.library import report_text


def test_a_reprint_counts_once_and_a_text_that_only_quotes_counts_for_itself():
    original = report_text(0)
    reprint = f"From the wire.\n{original.upper()}\nAll rights reserved."
    commentary = original[:600] + report_text(1)

    assert count_distinct([original, reprint]) == 1
    assert count_distinct([original, commentary, report_text(2)]) == 3
