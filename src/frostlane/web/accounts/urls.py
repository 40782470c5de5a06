from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from frostlane.web.accounts.views import entry, settings

app_name = "accounts"
_pages = [
    path("login/", entry.SignIn.as_view(), name="login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("language/", entry.switch_language, name="language"),
    path("setup/<secret>/", entry.first_administrator, name="setup"),
    path("signup/", entry.sign_up, name="signup"),
    path("join/<secret>/", entry.join, name="join"),
    path("reset/", entry.forgot_password, name="forgot_password"),
    path("reset/<uidb64>/<token>/", entry.NewPassword.as_view(), name="new_password"),
    path("", settings.profile, name="settings"),
    path("password/", settings.password, name="password"),
    path("company/", settings.company, name="company"),
    path("team/", settings.team, name="team"),
    path("team/<int:pk>/role/", settings.set_role, name="set_role"),
    path("team/<int:pk>/remove/", settings.remove_member, name="remove_member"),
    path("invitations/<int:pk>/withdraw/", settings.withdraw_invitation, name="withdraw_invitation"),
    path("tokens/", settings.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", settings.revoke_token, name="revoke_token"),
    path("verification/", settings.verification, name="verification"),
    path("verification/<int:pk>/verify/", settings.verify, name="verify"),
    path("verification/<int:pk>/turn-down/", settings.turn_down, name="turn_down"),
]
urlpatterns = [path("accounts/", include(_pages))]
