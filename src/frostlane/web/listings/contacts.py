from frostlane.web.contacts import mask

__all__ = ["mask"]
