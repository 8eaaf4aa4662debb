import pytest

from wv157.langid.characters import to_arrow
from wv157.langid.labelling import Labeller


@pytest.fixture(scope="module")
def labeller(lid176):
    return Labeller(lid176)


@pytest.mark.parametrize(
    ("language", "typed", "standard"),
    [
        (
            "fa",
            "تاريخ علمي ايران يكي از موضوعات اصلي اين كتاب است",
            "تاریخ علمی ایران یکی از موضوعات اصلی این کتاب است",
        ),
        ("ur", "لڑكي نے كتاب كي تعريف كي", "لڑکی نے کتاب کی تعریف کی"),
        ("am", "ተማሪዎቹ፡ወደ፡ትምህርት፡ቤት፡ሄዱ፡፡", "ተማሪዎቹ ወደ ትምህርት ቤት ሄዱ።"),
        ("ar", "ﺫﻫﺐ ﺍﻟﻮﻟﺪ ﺇﻟﻰ ﺍﻟﻤﺪﺭﺳﺔ", "ذهب الولد إلى المدرسة"),
        ("uk", "Вiн пiшов до рiчки пiсля обiду", "Він пішов до річки після обіду"),
    ],
)
def test_a_variant_is_identified_as_the_standard_spelling_is(labeller, language, typed, standard):
    found = labeller.label(to_arrow([typed, standard]))
    assert found.lines.to_pylist() == [standard, standard]
    assert [labeller.languages[number] for number in found.label] == [language, language]
    assert found.score[0] == found.score[1]


def test_arabic_and_pashto_keep_their_letters(labeller):
    lines = ["كان في بيتي كتاب قديم", "زار چارلي المدينة في الصيف", "هغوی په ښار کې کار کوي"]
    found = labeller.label(to_arrow(lines))
    assert found.lines.to_pylist() == lines
    assert not {labeller.languages[number] for number in found.label} & {"fa", "ur"}
