from django import template

from frostlane.web.accounts import services
from frostlane.web.accounts.models import User

register = template.Library()


@register.simple_tag
def companies_waiting(operator: User) -> int:
    return services.waiting_companies(operator).count()
