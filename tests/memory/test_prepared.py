import pytest
from django.contrib.auth.models import User

from memory.prepared import prepared, prepared_values

pytestmark = pytest.mark.django_db


@pytest.fixture
def ids():
    return [User.objects.create(username=name, is_staff=name != "b").pk for name in ("a", "b", "c%s")]


def test_a_query_is_written_once_and_answers_for_each_id(ids):
    written = []

    @prepared_values
    def between(low, high):
        written.append((low, high))
        return User.objects.filter(pk__lte=high, pk__gte=low).order_by("pk").values_list("username")

    assert between(ids[0], ids[1]) == [("a",), ("b",)]
    assert between(ids[1], ids[2]) == [("b",), ("c%s",)]
    assert between(ids[2], ids[0]) == []
    assert len(written) == 1


def test_settings_and_the_number_of_ids_each_have_their_own_query(ids):
    @prepared
    def among(*wanted, but):
        return User.objects.filter(pk__in=wanted).exclude(username=but).order_by("pk")

    assert [user.username for user in among(*ids, but="a")] == ["b", "c%s"]
    assert [user.username for user in among(*ids, but="c%s")] == ["a", "b"]
    assert [user.username for user in among(ids[1], but="a")] == ["b"]


def test_instances_are_as_the_orm_gives_them_and_never_stale(ids):
    @prepared
    def user(pk):
        return User.objects.filter(pk=pk).defer("email")

    [before] = user(ids[1])
    User.objects.filter(pk=ids[1]).update(is_staff=True)
    [after] = user(ids[1])

    assert (before.is_staff, after.is_staff) == (False, True)
    assert after.date_joined == User.objects.get(pk=ids[1]).date_joined
    assert after.get_deferred_fields() == {"email"}


def test_a_query_that_would_freeze_an_id_is_refused():
    @prepared
    def following(pk):
        return User.objects.filter(pk=pk + 1)

    with pytest.raises(TypeError, match="following must pass"):
        following(1)


def test_names_are_filled_in_like_ids_and_stay_text(ids):
    @prepared_values
    def named(name, lowest):
        return User.objects.filter(username=name, pk__gte=lowest).values_list("pk")

    assert [named(name, ids[0]) for name in ("a", "c%s", "' OR ''='")] == [[(ids[0],)], [(ids[2],)], []]


def test_an_id_of_none_asks_for_the_rows_without_one(ids):
    group = User.objects.get(pk=ids[0]).groups.create(name="some").pk

    @prepared_values
    def members(group_id):
        return User.objects.filter(groups=group_id, pk__in=ids).order_by("pk").values_list("username")

    assert (members(group), members(None)) == ([("a",)], [("b",), ("c%s",)])
