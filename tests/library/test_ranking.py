from memory.ranking import Index, best_first, scores_across

DOCUMENTS = [["cat", "dog"], ["cat", "owl"], ["cat", "owl", "eel", "eel", "eel"], ["fox"]]


def test_rare_terms_and_short_documents_rank_first_and_others_not_at_all():
    assert best_first(Index(DOCUMENTS).scores(["cat", "dog", "owl"])) == [0, 1, 2]


def test_several_indexes_score_as_one():
    first, second = scores_across([Index(DOCUMENTS[:2]), Index(DOCUMENTS[2:])], ["cat", "eel"])

    assert Index(DOCUMENTS).scores(["cat", "eel"]) == {**first, 2: second[0]}


def test_an_empty_index_matches_nothing():
    assert Index([]).scores(["cat"]) == Index([[]]).scores(["cat"]) == {}
