"""Runs the tests in bindings/node/test against the installed packages."""


def test_the_node_module(home, node_project):
    report = home.run("node", "--test-reporter=tap", node_project / "test/api.test.js").stdout
    assert "# fail 0" in report and "# pass 0" not in report
