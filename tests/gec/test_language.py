import pytest

from gec.text.language import is_english
from gec.text.tokens import tokenize

ENGLISH = [
    "",
    "42 :-)",
    "My Holiday",
    "Me no like skool becos is mutch boring",
    "Yesterday go market buy apple banana",
    "Do n't die , man .",
    "We ate paella y sangria en Valencia with my friends.",
    "Gabriel García Márquez wrote it in São Paulo.",
    "The café's crème brûlée is a cliché.",
    "ありがとうございます means thank you.",
    "I like 寿司.",
    "Yоu сan dо it",  # With Cyrillic look-alikes, from a Russian keyboard.
    "Rio de Janeiro",
    "Let α and β be angles.",
]
OTHER = [
    "昨日は友達と映画を見に行きました。",
    "私はiPhoneとMacBook Proを買いました。",
    "我今天很高兴。",
    "오늘은 날씨가 좋아요.",
    "Вчера мы ходили в кино.",
    "ذهبت إلى المدرسة اليوم",
    "मैं आज बाज़ार गया।",
    "Ayer fui al mercado con mi hermana.",
    "ME GUSTA MUCHO LA COMIDA DE MI MADRE.",
    "Je n'ai pas vu mon frère depuis lundi.",
    "Ich habe gestern meine Großmutter besucht.",
    "Eu gosto muito de viajar com a minha família.",
    "Oggi sono andato al mare con gli amici.",
    "Ik heb gisteren een nieuwe fiets gekocht.",
    "Saya suka makan nasi goreng dengan teman.",
    "Bugün arkadaşlarımla sinemaya gittim.",
    "Hôm nay tôi đi học bằng xe đạp.",
    "Wczoraj byłem w kinie z moją siostrą.",
]


@pytest.mark.parametrize("text", ENGLISH + OTHER)
def test_raw_and_tokenised_text(text):
    assert is_english(text) == is_english(" ".join(tokenize(text))) == (text in ENGLISH)


def test_learners_sentences_count_as_english(corpora):
    m2 = (corpora / "wi+locness/m2/ABC.train.gold.bea19.m2").read_text(encoding="utf-8")
    sentences = [line[2:] for line in m2.split("\n") if line.startswith("S ")]
    assert sum(not is_english(sentence) for sentence in sentences) < 0.0003 * len(sentences)
