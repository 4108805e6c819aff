import random

import pytest

from pipeline.citations.questions import Derivation
from tests.citations.desk import always, source, verdicts


def is_confirmed(claim, evidence, derivations=()):
    judge = always("supported", derivations=derivations)
    return set(verdicts(f"{claim} [S1]", judge, {"S1": source(evidence)})) == {"supported"}


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("It fell 14%.", "It fell fourteen per cent."),
        ("It has 1234 staff.", "It has 1,234 staff."),
        ("It has 10,000 staff.", "It has 10 000 staff."),
        ("It has 1,500 staff and fell 3.5%.", "Sie hat 1.500 Leute und fiel um 3,5 %."),
        ("It has two hundred and five staff.", "It has 205 staff."),
        ("It cost $2.5 million.", "It cost $2,500,000."),
        ("It cost $2.5 million.", "It cost $2.5m."),
        ("It cost $1.2bn.", "It cost 1,234 million dollars."),
        ("It has half a million users.", "It has 500K users."),
        ("It fell 41%.", "It fell 41.3%."),
        ("It fell about 40%.", "It fell 41.3%."),
        ("It has more than 1,200 staff.", "It has 1,234 staff."),
        ("It has nearly 300 staff.", "It has 287 staff."),
        ("It fell 10-20%.", "It fell between 10% and 20%."),
        ("It has 5 million to 10 million users.", "It has 5 to 10 million users."),
        ("It ran until 2019.", "It ran in 2018–19."),
        ("It began in the 1980s.", "It began in 1984."),
        ("It began on 10 November 2018.", "Posted 11/10/18."),
        ("It began on 2018-11-10.", "It began on November 10th, 2018."),
        ("It came 6th.", "It came sixth."),
        ("Two thirds of users left.", "67% of users left."),
        ("One in five left.", "20% left."),
        ("20% left.", "One in five left."),
        ("The north fell 14%.", "Region | Fall (%)\nNorth | 14"),
        ("売上は１４％減った。", "売上は14パーセント減った。"),
        ("利用者は1億2000万人だ。", "It has 120 million users."),
        ("增长了百分之三十五。", "增长了35%。"),
        ("The two licences differ for one reason.", "Three licences differ."),
        ("A third party gets the second half.", "Others get the rest."),
        ("GPLv3, GPL-2.0, the Apache License 2.0 and Python 3.11 are open 24/7.", "They are open."),
        ("Section 11 and version 3 grant it.", "Version 3, June\n11. Patents.\nIt is granted."),
        ("Apollo 13 astronauts came home.", "The crew of Apollo 13 came home."),
        ("It opened in April 2015.", "It opened in April 2015, and was planned in April 2014."),
        ("It opened in April 2015.", "It was planned in April 2014. It opened in 2015."),
        ("It has one office.", "It has three offices."),
        ("It grants (1) use and (2) sale.", "It grants use and sale."),
    ],
)
def test_a_figure_is_found_in_any_usual_spelling(claim, evidence):
    assert is_confirmed(claim, evidence)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("It fell 41%.", "It fell 14%."),
        ("It fell 4%.", "It fell 14%."),
        ("It fell 14%.", "It has 14 offices."),
        ("It fell 40%.", "It fell 41.3%."),
        ("It fell more than 40%.", "It fell 39.6%."),
        ("It fell 35%.", "It fell 3.5%."),
        ("It fell seven percent.", "It fell."),
        ("It fell `73%`.", "It fell."),
        ("It cost $2 billion.", "It cost $2 million."),
        ("It cost €2 million.", "It cost $2 million."),
        ("It is 10 km long.", "It is 10 miles long."),
        ("It cost USD500.", "It cost a lot."),
        ("It began in 2019.", "It began in 2018."),
        ("It began around 2010.", "It began in 2014."),
        ("It began in mid-2019.", "It began."),
        ("It began in the 1990s.", "It began in 1984."),
        ("It began on March 15.", "It began on March 12."),
        ("It opened in April 2015.", "It opened in April 2014 and closed in May 2015."),
        ("It has forty-two offices.", "It has 24 offices."),
        ("It has five offices.", "It has three offices."),
        ("The offer lasts five years.", "The offer lasts a while."),
        ("It has a million users.", "It has users."),
        ("It grew tenfold.", "It grew."),
        ("It is three times faster.", "It is faster."),
        ("It is 10x faster.", "It is faster."),
        ("Two thirds of users left.", "20% of users left."),
        ("Nearly half of users left.", "20% of users left."),
        ("Nine out of ten left.", "Some left."),
        ("It gave Microsoft 30 patents.", "It gave Microsoft patents."),
        ("It fined Google 4.3 billion.", "It fined Google."),
        ("Section 19 grants it.", "11. Patents.\nIt is granted."),
        ("利用者は三十万人だ。", "利用者は20万人だ。"),
    ],
)
def test_a_figure_that_the_evidence_lacks_is_stopped(claim, evidence):
    assert not is_confirmed(claim, evidence)


@pytest.mark.parametrize(
    ("figure", "operation", "inputs", "evidence"),
    [
        ("70", "sum", [30, 40], "It sold 30 here and 40 there."),
        ("25", "difference", [1990, 2015], "It ran from 1990 to 2015."),
        ("86%", "difference", [100, 14], "Only 14% stayed."),
        ("360", "product", [30, 12], "It sold 30 boxes of 12."),
        ("2.5", "ratio", [50, 20], "It went from 20 to 50."),
        ("33%", "share", [20, 60], "Of 60 firms, 20 left."),
        ("25%", "change", [2e6, 1.5e6], "It went from 2 million to 1.5 million."),
        ("16 km", "unit", [10], "It is 10 miles long."),
        ("86°F", "unit", [30], "It was 30 °C."),
        ("$45 million", "unit", [45], "Revenue, in millions\nNorth | 45"),
        ("41%", "unit", [0.41], "The share was 0.41."),
        ("60", "product", [300, 20], "Of 300 firms, 20% left."),
        ("2019", "date", [2020, -1], "5 May 2020\nIt opened last year."),
        ("2013", "date", [2020, -7], "5 May 2020\nIt opened 7 years ago."),
        ("4 May", "date", [5, -1], "5 May 2020\nIt opened yesterday."),
    ],
)
def test_a_derivation_is_worked_again(figure, operation, inputs, evidence):
    def derived(figure):
        derivation = Derivation(figure=figure, operation=operation, inputs=inputs)
        return is_confirmed(f"That makes {figure}.", evidence, [derivation])

    assert derived(figure)
    assert not derived(figure.replace(next(filter(str.isdigit, figure)), "9", 1))
    assert not is_confirmed(f"That makes {figure}.", evidence)


@pytest.mark.parametrize(
    ("figure", "operation", "inputs"),
    [("73", "sum", [30, 43]), ("60", "sum", [30, 30]), ("73", "unit", [30]), ("2013", "date", [2020, -7])],
)
def test_a_derivation_cannot_bring_its_own_inputs(figure, operation, inputs):
    derivation = Derivation(figure=figure, operation=operation, inputs=inputs)

    assert not is_confirmed(f"That makes {figure}.", "In 2020 it sold 30.", [derivation])


@pytest.mark.parametrize(
    ("figure", "operation", "inputs", "evidence"),
    [
        ("70", "difference", [100, 30], "It sold 30."),
        ("33", "share", [20, 60], "Of 60 firms, 20 left."),
        ("25", "change", [80, 60], "It went from 80 to 60."),
        ("41", "unit", [0.41], "The share was 0.41."),
        ("300%", "unit", [3], "It sold 3."),
        ("2019", "date", [2020, -1], "It opened in 2020."),
        ("2019", "date", [2020, -1], "It opened last year."),
        ("2013", "date", [2020, -7], "5 May 2020\nIt opened last year."),
        ("4 May", "date", [5, -1], "It opened on 5 May."),
        ("25 May", "date", [5, 20], "5 May\nIt opened yesterday."),
        ("4 shops", "date", [5, -1], "5 May\nIt opened yesterday."),
    ],
)
def test_an_operation_gives_only_its_own_kind_of_figure(figure, operation, inputs, evidence):
    derivation = Derivation(figure=figure, operation=operation, inputs=inputs)

    assert not is_confirmed(f"That makes {figure}.", evidence, [derivation])


def test_any_changed_number_is_stopped_and_no_true_one_is():
    chance = random.Random(1)
    for _ in range(150):
        form = chance.choice(["{:,} people", "{}%", "${} million", "{}.5 km", "€{:,}", "the {}th time", "{}ms"])
        number = chance.randrange(13, 10 ** chance.randint(2, 7))
        true, changed = (f"We counted {form.format(n)}." for n in (number, number + chance.choice([-9, -1, 1, 20])))

        assert is_confirmed(true, true), true
        assert not is_confirmed(changed, true), changed
