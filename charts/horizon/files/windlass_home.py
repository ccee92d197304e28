"""Chooses the page after a login. Horizon's own choice is Nova's overview, an error page in a cloud without Nova."""

import horizon
from openstack_auth.user import User


def user_home(user: User) -> str:
    dashboard = horizon.get_default_dashboard()
    default = dashboard.get_panel(dashboard.default_panel)
    for panel in (default, *dashboard.get_panels()):
        if user.has_perms(getattr(panel, "permissions", ())):
            return panel.get_absolute_url()
    return dashboard.get_absolute_url()
