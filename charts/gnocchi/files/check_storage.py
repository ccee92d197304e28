"""Fails unless this release of Gnocchi can read the storage. Gnocchi has no upgrade check of its own."""

from gnocchi import incoming, service

report = incoming.get_driver(service.prepare_service()).measures_report(details=False)
print(report["summary"]["measures"], "measures wait for metricd")
