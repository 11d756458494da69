import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import formscout
from recognition.page import parse_page
from recognition.structure import adjacency_matrix, adjacency_similarity, tag_tree, tree_of_matrix, treepath_similarity
from recognition.topics.folder import BUILT_IN, load_topic, topic_names
from recognition.topics.matrices import example_trees, main_form_tree
from tests.recognition.pages import page

DIVS = "<form><div>" + "<div><div></div><div><input></div></div>" * 3 + "</div></form>"
TABLE = "<form><table>" + "<tr><td></td><td><input></td></tr>" * 3 + "</table></form>"
markup = st.recursive(
    st.just("<input>"), lambda inner: st.lists(inner).map(lambda parts: f"<div>{''.join(parts)}</div>")
)


def form_of(html):
    return parse_page(f"<form>{html}</form>").root.find(".//form")


def matrix_by_the_book(form, size):
    nodes = [form]
    for node in nodes:
        nodes += [child for child in node if child.tag in ("div", "input")]
    matrix = np.zeros((size, size))
    for place, node in enumerate(nodes[1:], 1):
        parent = nodes.index(node.getparent())
        matrix[place, parent] = matrix[parent, place] = 1
    return matrix


def test_the_worked_example():
    divs, table = (main_form_tree(parse_page(html)) for html in (DIVS, TABLE))
    assert (len(divs), len(table)) == (14, 14)
    assert adjacency_similarity(divs, table) == 1.0
    assert treepath_similarity(divs, table) == pytest.approx(0.225)


@pytest.mark.parametrize(("method", "printed"), [("adjacency", "1.0\n"), ("treepath", "0.225\n")])
def test_compare_prints_one_number(formscout, tmp_path, method, printed):
    (tmp_path / "a.html").write_text(DIVS)
    (tmp_path / "b.html").write_text(TABLE)
    assert formscout("compare", "a.html", "b.html", "--method", method).stdout == printed


def test_compare_names_the_page_without_a_form(formscout, tmp_path):
    (tmp_path / "a.html").write_text(DIVS)
    (tmp_path / "b.html").write_text("<p>Words</p>")
    assert formscout("compare", "a.html", "b.html", status=2).stderr == "formscout: b.html has no form to compare\n"


@given(markup, markup)
def test_adjacency_equals_the_published_formula(one, other):
    forms = form_of(one), form_of(other)
    size = max(1 + len(form.xpath(".//div | .//input")) for form in forms)
    a, b = (matrix_by_the_book(form, size) for form in forms)
    assert adjacency_similarity(*map(tag_tree, forms)) == pytest.approx((size**2 - np.abs(a - b).sum()) / size**2)


@given(markup)
def test_a_stored_matrix_gives_its_tree_back(html):
    tree = tag_tree(form_of(html))
    assert tree_of_matrix([tag for tag, _ in tree], adjacency_matrix(tree)) == tree


@pytest.mark.parametrize("name", topic_names())
def test_the_matrices_are_up_to_date(name):
    stored = {template.name: template.tree for template in load_topic(name).templates}
    assert stored == example_trees(BUILT_IN / name), f"run: python -m recognition.topics.matrices templates/{name}"


@pytest.mark.parametrize("method", ["adjacency", "treepath"])
def test_a_published_method_scores_a_template_1_and_no_form_0(method):
    template = (BUILT_IN / "ticketing/forms/table.html").read_bytes()
    verdict = formscout.recognise(template, method=method)
    assert (verdict.match, verdict.score, verdict.threshold) == (True, 1.0, 0.85)
    assert formscout.recognise(page("<p>Words</p>"), method=method).score == 0
