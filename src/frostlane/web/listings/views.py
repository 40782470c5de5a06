from django.http import HttpRequest, HttpResponse


def board(request: HttpRequest, **route: object) -> HttpResponse:
    raise NotImplementedError


new = detail = board
