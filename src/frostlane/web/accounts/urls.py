from django.contrib.auth import views as auth
from django.urls import path
from django.views.i18n import set_language

app_name = "accounts"
urlpatterns = [
    path("accounts/login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("accounts/language/", set_language, name="language"),
]
