import pytest


@pytest.fixture
def guns(life):
    life("new gun --pattern gosper-gun")
    life("evolve --to 200")
    life("fork gun@40 broken --set 17,5")
    life("evolve broken --to 200")


@pytest.fixture
def settled(life):
    life("new r --pattern r-pentomino")
    return life("evolve --until-repeat")
