def pytest_terminal_summary(terminalreporter):
    """Print the counts that the tests recorded."""
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    lines = [text for report in reports for name, text in report.user_properties if name == "count"]
    if lines:
        terminalreporter.section("conformance")
        terminalreporter.line("\n".join(sorted(lines)))
