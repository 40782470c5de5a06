"""The trade itself: goods, places, listings, the route rule and costs."""
