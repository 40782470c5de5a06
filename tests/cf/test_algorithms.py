from frostlane.cf import ItemKNN, SlopeOne, UserKNN
from tests.cf.contract import Contract


class TestItemKNN(Contract):
    model = ItemKNN(k=15)


class TestItemKNNKept(Contract):
    model = ItemKNN("adjusted-cosine", 8, keep=15, center="mean")


class TestItemKNNPerTarget(Contract):
    model = ItemKNN("jaccard", 5, neighbourhood="per-target", center="zscore")


class TestUserKNN(Contract):
    model = UserKNN()


class TestUserKNNFixed(Contract):
    model = UserKNN("baseline-pearson", 15, neighbourhood="fixed", keep=20)


class TestSlopeOne(Contract):
    model, personal = SlopeOne(), False


class TestPlainSlopeOne(Contract):
    model, personal = SlopeOne("plain"), False


class TestItemMeansSlopeOne(Contract):
    model, personal = SlopeOne("item-means"), False
