"""Move each stored result's trips into rows of their own, and leave its outline."""

from typing import Any

from django.db import migrations


def split(apps: Any, _editor: Any) -> None:
    plans, stored_trip = apps.get_model("plans", "Plan").objects, apps.get_model("plans", "StoredTrip")
    for pk in list(plans.values_list("pk", flat=True)):
        result, version = plans.values_list("stored_result", "searched_version").get(pk=pk)
        # MySQL records a migration after its commit, so one that was cut short there runs again.
        trips = [trip for trip in result["value"]["trips"] if "schedule" in trip] if result else []
        rows = []
        for trip in trips:
            trip["feasible"] = not trip["schedule"]["violations"]
            whole = {"version": result["version"], "value": dict(trip)}
            rows.append(stored_trip(plan_id=pk, searched_version=version, truck=trip["truck"], trip=whole))
            del trip["schedule"]
        if rows:
            stored_trip.objects.bulk_create(rows, 100)
            plans.filter(pk=pk).update(stored_result=result)


class Migration(migrations.Migration):
    dependencies = [("plans", "0003_stored_trips")]

    operations = [migrations.RunPython(split)]
