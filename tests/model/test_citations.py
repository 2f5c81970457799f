import pickle

import pytest

import netsim as ns
from netsim.catalogue import registered

PAPER = ns.Reference("Ada, A.; van Bee, B. B.; Çe, C.", 2001, "Why?", "A Journal", 3, "1-9")


def test_a_reference_reads_as_apa():
    assert str(PAPER) == "Ada, A., van Bee, B. B., & Çe, C. (2001). Why? A Journal, 3, 1–9."
    assert PAPER.in_text == "Ada et al., 2001"
    pair = ns.Reference("Ada, A.; van Bee, B.", None, "Notes")
    assert (pair.in_text, str(pair)) == (
        "Ada & van Bee, n.d.",
        "Ada, A., & van Bee, B. (n.d.). Notes.",
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ns.Reference("Ada, A., & Bee, B.", 2001, "T"), "semicolons"),
        (lambda: ns.Reference("Ada, A., Bee, B.", 2001, "T"), "semicolons"),
        (lambda: ns.Reference("Ada, A.", "2001", "T"), "year must be a whole number"),
        (lambda: ns.Reference("Ada, A.", 2001, " "), "needs a title"),
        (lambda: ns.diffusion(1).cite("mine", "Ada (2001)"), "Expected ns.Reference"),
        (lambda: ns.diffusion(1).cite(PAPER), "so-and-so"),
    ],
)
def test_mistakes_are_named(make, cause):
    with pytest.raises(ns.ModelError, match=cause):
        make()


def test_a_citation_is_saved_pickled_and_part_of_the_digest(tmp_path):
    model = ns.diffusion(0.2).cite("my model", PAPER, note="It is a stand-in.")
    model.save(tmp_path / "model.json")
    for twin in (ns.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert twin.citation.references == (PAPER,)
        assert twin.freeze() == model.freeze() != ns.diffusion(0.2).freeze()


def test_only_another_structure_is_an_adaptation():
    slam = ns.load("slam")
    assert not ns.continuous(slam.set(decay=0.3)).citation.is_adapted
    assert slam.lesion("motor:red").citation.is_adapted
    slam.connect(slam.modules["motor"], slam.modules["motor"], ns.all_to_all(0.1))
    assert slam.citation.is_adapted and not ns.load("slam").citation.is_adapted


@pytest.mark.parametrize("name", registered("architectures"))
def test_every_built_in_model_names_its_source(name):
    citation = ns.load(name).citation
    assert citation.references and not citation.is_adapted
