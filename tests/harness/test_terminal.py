from harness.terminal import aligned


def test_cells_stay_as_written_and_line_up():
    rows = [["日本語", "1e-05", "007"], ["a\nb\x1b", 1.50, ""], ["λ", "True", "x"]]
    assert aligned(rows, "  ").splitlines() == ["  日本語  1e-05  007", "  a b     1.5", "  λ       True   x"]
    assert aligned([]) == ""
